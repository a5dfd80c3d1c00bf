import { eachNode, type SchemaNode } from "./schema-node.ts";

/** Makes the conversation schemas accept what real producers send and the contract's types do not. */
export function modelTheWire(schema: SchemaNode): void {
  const { ToolCall, Part } = schema.definitions ?? {};
  if (!ToolCall?.properties) return;
  mayBeAbsent(ToolCall, "input");
  eachNode(Part, (branch) => mayBeAbsent(branch, "data"));
  const { enum: known, description } = ToolCall.properties.provider ?? {};
  ToolCall.properties.provider = {
    type: "string",
    description: `${description} The wire has more values than the contract lists.`,
    examples: known,
  };
}

function mayBeAbsent(node: SchemaNode, field: string): void {
  if (!node.properties?.[field] || !node.required?.includes(field)) return;
  node.required = node.required.filter((name) => name !== field);
  node.properties[field] = { description: "The contract requires it, but JSON leaves it out when it is undefined." };
}
