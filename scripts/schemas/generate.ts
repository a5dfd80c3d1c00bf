import { buildGenerator, getProgramFromFiles } from "typescript-json-schema";
import { eachNode, resolved, type SchemaNode } from "../../specs/schema-node.ts";
import { chooseAmong } from "../../specs/schema-unions.ts";
import { CONVERSATION_SHAPES, modelTheWire, nameShapes } from "./conversation.ts";
import { SCHEMA_SETTINGS, SCHEMA_TARGETS } from "./targets.ts";

const program = getProgramFromFiles(Object.keys(SCHEMA_TARGETS), {
  strict: true,
  target: "es2023",
  module: "esnext",
  // Any other resolution puts file paths into the names of definitions.
  moduleResolution: "bundler",
  allowImportingTsExtensions: true,
  noEmit: true,
  skipLibCheck: true,
  types: ["node"],
});

const SETTINGS = {
  required: true,
  constAsEnum: false,
  // `npm run typecheck` does that, once.
  ignoreErrors: true,
  validationKeywords: ["if", "then", "allOf", "dependencies"],
};

function rawSchemaOf(module: string, type: string, settings: object = {}): SchemaNode {
  const generator = buildGenerator(program, { ...SETTINGS, ...settings }, [module]);
  if (!generator) throw new Error(`${module} does not compile`);
  return generator.getSchemaForSymbol(type) as SchemaNode;
}

const shapes = new Map(CONVERSATION_SHAPES.map((name) => [name, rawSchemaOf("specs/conversation/contract.ts", name)]));

/** The draft-07 schema of a type that one of the modules of `SCHEMA_TARGETS` exports. */
export function schemaOf(module: string, type: string): SchemaNode {
  const { byName, forForms, ...settings } = SCHEMA_SETTINGS[type] ?? {};
  const { $schema, ...body } = rawSchemaOf(module, type, { ...settings, ref: !forForms });
  const schema: SchemaNode = { $schema, title: type, ...body };
  if (byName) delete schema.required;
  if (forForms) keepEnumOrder(schema);
  inlineGenerics(schema);
  mergeIntersections(schema);
  modelTheWire(schema);
  nameShapes(schema, shapes);
  markExclusiveUnions(schema);
  return schema;
}

/** The text of every schema, by its path. */
export function schemaFiles(): [path: string, text: string][] {
  return Object.entries(SCHEMA_TARGETS).flatMap(([module, targets]) =>
    Object.entries(targets).map(([type, name]): [string, string] => [
      `specs/schemas/${name}.json`,
      jsonText(schemaOf(module, type)),
    ]),
  );
}

/** The generator gives a type such as `Record<string, unknown>` a definition whose name many validators cannot resolve. */
function inlineGenerics(schema: SchemaNode): void {
  const generics = Object.entries(schema.definitions ?? {}).filter(([name]) => /\W/.test(name));
  for (const [name, definition] of generics) {
    eachNode(schema, (node) => {
      if (node.$ref !== `#/definitions/${encodeURIComponent(name)}`) return;
      delete node.$ref;
      // The generator loses a record's values, and code generators then take it for an object with no fields.
      const record = { type: "object", additionalProperties: name.endsWith(",string>") ? { type: "string" } : true };
      Object.assign(node, definition.properties ? structuredClone(definition) : record);
    });
    delete schema.definitions?.[name];
  }
}

/** `A & B` becomes one object, which every code generator can read. */
function mergeIntersections(schema: SchemaNode): void {
  eachNode(schema, (node) => {
    const parts = node.allOf?.map((part) => resolved(part, schema));
    if (!parts?.every(({ properties }) => properties)) return;
    delete node.allOf;
    node.type = "object";
    node.properties = Object.assign({}, ...parts.map(({ properties }) => structuredClone(properties)));
    node.required = parts.flatMap(({ required = [] }) => required);
  });
}

/** Where no value fits two branches, `oneOf` means the same as `anyOf`, and code generators make better types of it. */
function markExclusiveUnions(schema: SchemaNode): void {
  eachNode(schema, (node) => {
    if (!node.anyOf || !chooseAmong(node.anyOf, schema)) return;
    node.oneOf = node.anyOf;
    delete node.anyOf;
  });
}

/** The generator sorts an enum's values, which would make `clear` the first action that a form offers. */
function keepEnumOrder(schema: SchemaNode): void {
  const sources = program.getRootFileNames().map((name) => program.getSourceFile(name)?.text ?? "");
  const unions = (sources.join("").match(/"[\w-]+"(\s*\|\s*"[\w-]+")+/g) ?? []).map(
    (union) => union.match(/[\w-]+/g) ?? [],
  );
  eachNode(schema, (node) => {
    node.enum &&= unions.find((values) => String(values.toSorted()) === String(node.enum)) ?? node.enum;
  });
}

/** With tabs, and each innermost list or object on one line. The usual layout would add 150 kB to the install. */
export function jsonText(value: unknown): string {
  const onOneLine = (innermost: string) => innermost.replace(/\n\t*/g, " ");
  return `${JSON.stringify(value, null, "\t").replace(/[[{]\n[^[\]{}]*\n\t*[\]}]/g, onOneLine)}\n`;
}
