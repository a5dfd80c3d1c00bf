import { eachNode, type SchemaNode } from "../../specs/schema-node.ts";

/** Makes the conversation schemas accept what real producers send and the contract's types do not. */
export function modelTheWire(schema: SchemaNode): void {
  // The generator inlines both types, so they are known by their fields.
  eachNode(schema, (node) => {
    const { type, toolCallId, provider } = node.properties ?? {};
    if (type?.const === "data") mayBeAbsent(node, "data");
    if (!toolCallId || !provider?.enum) return;
    mayBeAbsent(node, "input");
    provider.description = `${provider.description} The wire has more values than the contract lists.`;
    provider.examples = provider.enum;
    delete provider.enum;
  });
}

function mayBeAbsent(node: SchemaNode, field: string): void {
  if (!node.properties?.[field] || !node.required?.includes(field)) return;
  node.required = node.required.filter((name) => name !== field);
  node.properties[field] = { description: "The contract requires it, but JSON leaves it out when it is undefined." };
}
