import { buildGenerator, getProgramFromFiles } from "typescript-json-schema";
import { eachNode, type SchemaNode } from "./schema-node.ts";
import { branchOnTags } from "./tagged-unions.ts";
import { CLOSED_SCHEMAS, SCHEMA_TARGETS } from "./targets.ts";
import { modelTheWire } from "./wire-differences.ts";

/** The text of every schema, by its path. */
export function schemaFiles(): Map<string, string> {
  const modules = Object.keys(SCHEMA_TARGETS);
  const program = getProgramFromFiles(modules, {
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
  const files = new Map<string, string>();
  for (const [module, targets] of Object.entries(SCHEMA_TARGETS)) {
    for (const [type, name] of Object.entries(targets)) {
      const settings = { required: true, constAsEnum: false, noExtraProps: CLOSED_SCHEMAS.has(name) };
      const generator = buildGenerator(program, settings, [module]);
      if (!generator) throw new Error(`${module} does not compile`);
      const { $schema, ...body } = generator.getSchemaForSymbol(type) as SchemaNode;
      const schema: SchemaNode = { $schema, title: type, ...body };
      inlineRecords(schema);
      modelTheWire(schema);
      branchOnTags(schema);
      files.set(`specs/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
    }
  }
  return files;
}

/** The generator gives `Record<string, unknown>` a definition whose name many validators cannot resolve. */
function inlineRecords(schema: SchemaNode): void {
  const name = "Record<string,unknown>";
  delete schema.definitions?.[name];
  eachNode(schema, (node) => {
    if (node.$ref !== `#/definitions/${encodeURIComponent(name)}`) return;
    delete node.$ref;
    node.type = "object";
  });
}
