// What is valid YAML, and yet not what its writer meant or not safe to expand.
import { type Alias, isAlias, isCollection, isNode, isPair, isScalar, type Node, type Pair, type Scalar } from "yaml";

export interface Pitfall {
  offset: number;
  message: string;
}

const MAX_ALIASES = 10_000;
/** How many values all the aliases of a file may stand for. */
const MAX_ALIASED_VALUES = 1_000_000;

/** What an unquoted value would lose. */
function lossOf({ type, value, source = "", range }: Scalar, file: string): string | undefined {
  if (type !== "PLAIN" || !range) return undefined;
  if (typeof value === "number" && /^\d+$/.test(source) && source !== String(value)) {
    return `has ${source}, which would be served as ${value}: put it in quotes`;
  }
  // As in `text: Created #3`.
  if (typeof value === "string" && /^ #\d/.test(file.slice(range[1], range[1] + 3))) {
    return `has text that a # cuts short after ${JSON.stringify(source.slice(-40))}: put it in quotes`;
  }
  return undefined;
}

export function pitfalls(root: Node, file: string): Pitfall[] {
  const found: Pitfall[] = [];
  /** How many values each anchor holds, with its own aliases written out. */
  const anchors = new Map<string, number>();
  let aliases = 0;
  let aliasedValues = 0;
  const exploded = () => aliases > MAX_ALIASES || aliasedValues > MAX_ALIASED_VALUES;
  const report = ({ range }: Node, message: string) => found.push({ offset: range?.[0] ?? 0, message });

  function checkLoss(node: unknown): void {
    const loss = isScalar(node) && lossOf(node, file);
    if (loss) report(node, loss);
  }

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

  function weighPair({ key, value }: Pair): number {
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
    // A schema's bound is often that of a 64-bit integer, and may be rounded.
    if (!(isScalar(key) && /^(exclusiveM|m)aximum$/.test(String(key.value)))) checkLoss(value);
    return weigh(key) + weigh(value);
  }

  function weigh(node: unknown): number {
    if (isPair(node)) return weighPair(node);
    if (isAlias(node)) return weighAlias(node);
    if (!isNode(node)) return 0;
    if (node.anchor) anchors.delete(node.anchor);
    const items: unknown[] = isCollection(node) ? node.items : [];
    items.forEach(checkLoss);
    const weight = items.reduce((sum: number, item) => sum + weigh(item), 1);
    // An anchor of the same name inside this one comes later, and so wins.
    if (node.anchor && !anchors.has(node.anchor)) anchors.set(node.anchor, weight);
    return weight;
  }

  weigh(root);
  return found;
}
