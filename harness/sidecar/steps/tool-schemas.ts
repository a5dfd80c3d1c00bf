// A tool's schema is foreign input. It is never compiled, nothing that it names is fetched, and its patterns run under a limit.
import { createRequire } from "node:module";
import { unescape as unescapeUri } from "node:querystring";
import { createContext, Script } from "node:vm";
import type { Ajv } from "ajv";
import { show } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";

const PATTERN_LIMIT_MS = 250;
const require = createRequire(import.meta.url);

/** Each draft's Ajv, by what its `$schema` contains. Draft 6 is a subset of 7. Most runs load only the first. */
const DRAFTS = [
  { mark: /draft-0[67]/, module: "ajv" },
  { mark: /2020-12/, module: "ajv/dist/2020.js" },
  { mark: /2019-09/, module: "ajv/dist/2019.js" },
  { mark: /draft-04/, module: "ajv-draft-04" },
];
const instances = new Map<string, Ajv>();

function problemUnder(module: string, schema: object): string | undefined {
  const ajv: Ajv = instances.get(module) ?? new (require(module))({ strict: false, code: { optimize: false } });
  instances.set(module, ajv);
  const [error] = ajv.validateSchema({ ...schema, $schema: undefined }) ? [] : (ajv.errors ?? []);
  const allowed: unknown[] = error?.params.allowedValues ?? [];
  const message = allowed.length > 0 ? `must be one of ${allowed.map(show).join(", ")}` : error?.message;
  return error && `${error.instancePath || "the schema"} ${message}`;
}

/** Why a value is no JSON Schema, if it is none. */
export function invalidityOf(schema: unknown): string | undefined {
  if (typeof schema === "boolean") return;
  if (typeof schema !== "object" || schema === null || Array.isArray(schema)) return "a schema must be an object";
  const declared = DRAFTS.filter(({ mark }) => mark.test(show(fieldsOf(schema).$schema)));
  let first: string | undefined;
  for (const { module } of declared.length > 0 ? declared : DRAFTS) {
    const problem = problemUnder(module, schema);
    if (!problem) return;
    first ??= problem;
  }
  return first;
}

/** Why a GUI could not validate arguments with this schema, if it could not. */
export function unusabilityOf(schema: unknown): string | undefined {
  const nodes = [...subschemas(schema)];
  const ids = nodes.flatMap(({ $id, id }) => [$id, id].filter((value) => typeof value === "string"));
  for (const { $ref, pattern, patternProperties } of nodes) {
    if (typeof $ref === "string" && !resolves($ref, nodes, ids))
      return `the $ref ${show($ref)} points to nothing inside it`;
    for (const source of [pattern, ...Object.keys(fieldsOf(patternProperties))]) {
      const problem = typeof source === "string" && patternProblem(source);
      if (problem) return `the pattern ${show(source)} ${problem}`;
    }
  }
}

const SCHEMA_MAPS = /^(properties|patternProperties|definitions|\$defs|dependentSchemas|dependencies)$/;
const SCHEMA_HOLDERS =
  /^((all|any|one)Of|not|if|then|else|contains|propertyNames|(prefix|additional|unevaluated)?[iI]tems|(additional|unevaluated)Properties)$/;

function* subschemas(schema: unknown): Generator<Record<string, unknown>> {
  const node = fieldsOf(schema);
  yield node;
  for (const [keyword, value] of Object.entries(node)) {
    if (SCHEMA_MAPS.test(keyword)) for (const child of Object.values(fieldsOf(value))) yield* subschemas(child);
    if (SCHEMA_HOLDERS.test(keyword)) for (const child of [value].flat()) yield* subschemas(child);
  }
}

function resolves(ref: string, nodes: Record<string, unknown>[], ids: string[]): boolean {
  const [document = "", fragment = ""] = ref.split("#");
  if (document !== "") return ids.some((id) => id.replace(/#$/, "").endsWith(document) || document.endsWith(id));
  if (!fragment.startsWith("/"))
    return fragment === "" || ids.includes(ref) || nodes.some((node) => node.$anchor === fragment);
  const [, ...escaped] = fragment.split("/");
  const keys = escaped.map((key) => unescapeUri(key).replaceAll("~1", "/").replaceAll("~0", "~"));
  const roots = nodes.filter((node, index) => index === 0 || typeof node.$id === "string");
  return roots.some((root) => keys.reduce<unknown>((inner, key) => fieldsOf(inner)[key], root) !== undefined);
}

// Only a script can be stopped in the middle of a match.
const tryPattern = new Script(
  "{ const expression = new RegExp(source); for (const text of texts) expression.test(text); }",
);
let sandbox: object | undefined;

function patternProblem(source: string): string | undefined {
  const fillers = new Set(["a", "A", "0", " ", "a ", "a.", "ab", ...(source.match(/[\w@-]/g) ?? [])]);
  const texts = [...fillers].flatMap((filler) => [`${filler.repeat(40)}\0`, `${filler.repeat(40)}\n!`]);
  sandbox = Object.assign(sandbox ?? createContext(), { source, texts });
  // The second, longer try rules out a pause of the whole machine.
  for (const timeout of [PATTERN_LIMIT_MS / 5, PATTERN_LIMIT_MS]) {
    try {
      tryPattern.runInContext(sandbox, { timeout });
      return;
    } catch (error) {
      if (fieldsOf(error).name === "SyntaxError") return "is no ECMAScript regular expression";
    }
  }
  return `backtracks for over ${PATTERN_LIMIT_MS} ms on a short string`;
}
