/** The parts of JSON Schema that our rewrites look at. */
export interface SchemaNode {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  allOf?: SchemaNode[];
  items?: SchemaNode;
  required?: string[];
  properties?: Record<string, SchemaNode>;
  definitions?: Record<string, SchemaNode>;
  [keyword: string]: unknown;
}

const HOLDS_BY_NAME = /^(properties|patternProperties|definitions|\$defs|dependentSchemas|dependencies)$/;
const HOLDS =
  /^((all|any|one)Of|not|if|then|else|contains|propertyNames|(prefix|additional|unevaluated)?[iI]tems|(additional|unevaluated)Properties)$/;

/** Visits a schema and every schema in it, innermost first. Data, such as that of a `const`, is left out. */
export function eachNode(node: unknown, visit: (node: SchemaNode) => void): void {
  if (typeof node !== "object" || node === null || Array.isArray(node)) return;
  for (const [keyword, value] of Object.entries(node)) {
    if (HOLDS_BY_NAME.test(keyword)) for (const child of Object.values(Object(value))) eachNode(child, visit);
    if (HOLDS.test(keyword)) for (const child of [value].flat()) eachNode(child, visit);
  }
  visit(node as SchemaNode);
}

/** The definition that a node refers to, or else the node. */
export function resolved(node: SchemaNode, root: SchemaNode): SchemaNode {
  const name = node.$ref?.match(/^#\/definitions\/(.+)/)?.[1];
  return (name && root.definitions?.[name]) || node;
}
