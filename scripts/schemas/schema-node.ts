/** The parts of JSON Schema that the generator's rewrites look at. */
export interface SchemaNode {
  $ref?: string;
  const?: unknown;
  anyOf?: SchemaNode[];
  required?: string[];
  properties?: Record<string, SchemaNode>;
  definitions?: Record<string, SchemaNode>;
  [keyword: string]: unknown;
}

/** Visits every object in a schema, innermost first. */
export function eachNode(node: unknown, visit: (node: SchemaNode) => void): void {
  if (typeof node !== "object" || node === null) return;
  for (const child of Object.values(node)) eachNode(child, visit);
  if (!Array.isArray(node)) visit(node as SchemaNode);
}
