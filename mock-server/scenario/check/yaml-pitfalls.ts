// What is valid YAML, and yet not what its writer meant or not safe to expand.
import { type Alias, isAlias, isCollection, isNode, isPair, isScalar, type Node, type Pair } from "yaml";
import { lossOf } from "./lossy-values.ts";

export interface Pitfall {
  offset: number;
  message: string;
}

const MAX_ALIASES = 10_000;
/** How many values all the aliases of a file may stand for. */
const MAX_ALIASED_VALUES = 1_000_000;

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
