// What is valid YAML, and yet not what its writer meant or not safe to expand.
import { type Alias, isAlias, isCollection, isNode, isPair, isScalar, type Node, type Pair, type Scalar } from "yaml";

export interface Pitfall {
  offset: number;
  message: string;
}

const MAX_ALIASES = 10_000;
/** How many values all the aliases of a file may stand for. */
const MAX_ALIASED_VALUES = 1_000_000;
/** These hold a keyword or a name, so a `#` after one can only start a comment. */
const KEYWORD_FIELD = /^(extends|action|approval|approvalMode|code|disrupt|kind|owner|role|route|status|tool|type)$/;

export function pitfalls(root: Node, file: string): Pitfall[] {
  const found: Pitfall[] = [];
  /** How many values each anchor holds, with its own aliases written out. */
  const anchors = new Map<string, number>();
  let aliases = 0;
  let aliasedValues = 0;
  const exploded = () => aliases > MAX_ALIASES || aliasedValues > MAX_ALIASED_VALUES;
  const report = ({ range }: Node, message: string) => found.push({ offset: range?.[0] ?? 0, message });

  function weighAlias(alias: Alias): number {
    if (exploded()) return 0;
    const weight = anchors.get(alias.source) ?? 0;
    if (weight === 0) report(alias, `has no anchor &${alias.source} that ends before its alias`);
    aliases += 1;
    aliasedValues += weight;
    if (exploded())
      report(alias, `has over ${MAX_ALIASES} aliases, or ones that stand for over ${MAX_ALIASED_VALUES} values`);
    return weight;
  }

  function weighPair({ key, value }: Pair, path: string[]): number {
    if (isCollection(key)) {
      report(key, "has a key that is not text: put a value that starts with {{ in quotes");
      return 0;
    }
    if (isScalar(key) && value === null) {
      report(
        key,
        `has a key ${JSON.stringify(key.value)} with no value: within braces, put text with a comma in quotes`,
      );
    }
    return weigh(key, []) + weigh(value, [...path, String(key)]);
  }

  function weigh(node: unknown, path: string[]): number {
    if (isPair(node)) return weighPair(node, path);
    if (isAlias(node)) return weighAlias(node);
    if (!isNode(node)) return 0;
    const loss = isScalar(node) && lossOf(node, path, file);
    if (loss) report(node, loss);
    if (node.anchor) anchors.delete(node.anchor);
    const items: unknown[] = isCollection(node) ? node.items : [];
    const weight = items.reduce((sum: number, item) => sum + weigh(item, path), 1);
    // An anchor of the same name inside this one comes later, and so wins.
    if (node.anchor && !anchors.has(node.anchor)) anchors.set(node.anchor, weight);
    return weight;
  }

  weigh(root, []);
  return found;
}

/** How an unquoted value would be served as other than what is written. `path` is the keys above it in `file`. */
function lossOf(scalar: Scalar, path: readonly string[], file: string): string | undefined {
  const { type, value, source = "", range } = scalar;
  if (type !== "PLAIN" || !range) return undefined;
  if (typeof value === "number") return numberLoss(source, value, path);
  if (KEYWORD_FIELD.test(path.at(-1) ?? "")) return undefined;
  // As in `text: Created #3`.
  if (typeof value === "string" && /^ #\d/.test(file.slice(range[1], range[1] + 3))) {
    const kept = JSON.stringify(source.slice(-40));
    return `has text that a # cuts short after ${kept}: put it in quotes or, for a comment, a space after the #`;
  }
  return undefined;
}

function numberLoss(source: string, value: number, path: readonly string[]): string | undefined {
  const changed = `has ${source}, which would be served as ${value}`;
  if (/^-?0\d+$/.test(source)) return `${changed}: put it in quotes, or leave out the zeros`;
  // A tool's schema often names the bounds of a 64-bit integer, which may be rounded.
  if (path[0] === "tools" && path[2] === "parameters") return undefined;

  const significant = (digits: string) => digits.replace(/\.|e.*|0+$/g, "");
  // Only the significant digits count, since from 1e21 on a number is served with an exponent.
  const isRounded = /^-?\d{16,}$/.test(source) && significant(source) !== significant(String(value));
  return isRounded ? `${changed}: put it in quotes` : undefined;
}
