// A recording as YAML or JSON text. Each part is turned into JSON once, so a save only has to string them together.
import { printable } from "../../specs/printable.ts";
import { isObject, toJson } from "../core/json.ts";

/** A string is JSON text, which YAML reads too. A field that holds an empty list is left out. */
export type Tree = string | Tree[] | Fields;
export type Fields = { [name: string]: Tree };

export type Layout = (tree: Tree, indent: string) => Iterable<string>;

const LINE_LENGTH = 120;
/** Longer keys need YAML's explicit form. */
const LONGEST_SIMPLE_KEY = 1000;

/** Each field gets a line, and those that are too long for one are spread over more, for up to `levels` levels. */
export function fieldsOf(value: object, levels = 0): Fields {
  const given = Object.entries(value).filter(([, field]) => field !== undefined);
  return Object.fromEntries(given.map(([name, field]) => [name, treeOf(field, levels)]));
}

function treeOf(value: unknown, levels: number): Tree {
  const text = toJson(value);
  if (levels === 0 || text.length <= LINE_LENGTH) return text;
  if (Array.isArray(value)) return value.map((item) => treeOf(item, levels - 1));
  return isObject(value) ? fieldsOf(value, levels - 1) : text;
}

/** Lists may grow while they are written, so each is looked at only in its turn. */
function* childrenOf(tree: Tree[] | Fields): Iterable<[name: string | undefined, Tree]> {
  if (Array.isArray(tree)) for (const item of tree) yield [undefined, item];
  else for (const field of Object.entries(tree)) if (!Array.isArray(field[1]) || field[1].length > 0) yield field;
}

export function* asJson(tree: Tree, indent: string): Iterable<string> {
  if (typeof tree === "string") return yield printable(tree);
  yield Array.isArray(tree) ? "[" : "{";
  let comma = "";
  for (const [name, child] of childrenOf(tree)) {
    yield `${comma}\n${indent}  ${name === undefined ? "" : `${printable(toJson(name))}: `}`;
    yield* asJson(child, `${indent}  `);
    comma = ",";
  }
  yield `\n${indent}${Array.isArray(tree) ? "]" : "}"}`;
}

export function* asYaml(tree: Tree, indent: string): Iterable<string> {
  if (typeof tree === "string") return yield printable(tree);
  let lineBreak = "";
  for (const [name, child] of childrenOf(tree)) {
    const gap = name === undefined || typeof child === "string" ? " " : `\n${indent}  `;
    yield `${lineBreak}${name === undefined ? "-" : yamlKey(name, indent)}${gap}`;
    yield* asYaml(child, `${indent}  `);
    lineBreak = `\n${indent}`;
  }
  if (!lineBreak) yield "{}";
}

function yamlKey(name: string, indent: string): string {
  const key = /^(?!(null|true|false)$)[a-z][\w-]*$/i.test(name) ? name : printable(toJson(name));
  return key.length > LONGEST_SIMPLE_KEY ? `? ${key}\n${indent}:` : `${key}:`;
}
