import { eachNode, resolved, type SchemaNode } from "../../specs/schema-node.ts";

/** The conversation's object types. They are aliases, which the generator writes out in each place without a name. */
export const CONVERSATION_SHAPES = [
  "SessionSnapshot",
  "Turn",
  "TurnMeta",
  "ToolCall",
  "SubagentRecord",
  "Citation",
  "ResultSummary",
  "StreamPreview",
  "PreviewBlock",
];

const fieldsOf = ({ properties = {} }: SchemaNode) => String(Object.keys(properties));

/** Makes a definition of each of these shapes, from which a code generator takes its name. They are known by their fields. */
export function nameShapes(schema: SchemaNode, shapes: Map<string, SchemaNode>): void {
  const names = new Map([...shapes].map(([name, shape]) => [fieldsOf(resolved(shape, shape)), name]));
  const found: Record<string, SchemaNode> = {};
  eachNode(schema, (node) => {
    const name = names.get(fieldsOf(node));
    if (!name || node === schema || node === schema.definitions?.[name]) return;
    const { description, ...shape } = node;
    found[name] = shape;
    for (const keyword of Object.keys(shape)) delete node[keyword];
    node.$ref = `#/definitions/${name}`;
  });
  if (Object.keys(found).length > 0) schema.definitions = { ...found, ...schema.definitions };
}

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
