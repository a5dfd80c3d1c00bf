import { eachNode, type SchemaNode } from "./schema-node.ts";

/**
 * Rewrites each `anyOf` whose branches differ in a constant field as if/then on that field. A validator then reports
 * one wrong field once, not once for every branch, and needs no `discriminator` extension to do so.
 */
export function branchOnTags(schema: SchemaNode): void {
  const resolve = (node: SchemaNode) => schema.definitions?.[node.$ref?.split("/").at(-1) ?? ""] ?? node;
  eachNode(schema, (node) => {
    const branches = node.anyOf;
    if (!Array.isArray(branches) || !branches[0]) return;
    const valuesOf = (key: string) => branches.map((branch) => resolve(branch).properties?.[key]?.const);
    const tag = resolve(branches[0]).required?.find(
      (key) => !valuesOf(key).includes(undefined) && new Set(valuesOf(key)).size === branches.length,
    );
    if (tag === undefined) return;
    const values = valuesOf(tag);
    delete node.anyOf;
    Object.assign(node, {
      type: "object",
      required: [tag],
      properties: { [tag]: { enum: values } },
      allOf: branches.map((branch, index) => ({
        if: { type: "object", required: [tag], properties: { [tag]: { const: values[index] } } },
        // biome-ignore lint/suspicious/noThenProperty: the JSON Schema keyword
        then: branch,
      })),
    });
  });
}
