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

/** What stands directly inside a schema where a schema is expected. Data, such as that of a `const`, is left out. */
export function childrenOf(node: object): unknown[] {
  return Object.entries(node).flatMap(([keyword, value]) => {
    if (HOLDS_BY_NAME.test(keyword)) return Object.values(Object(value));
    return HOLDS.test(keyword) ? value : [];
  });
}

/** Visits a schema and every schema in it, innermost first. */
export function eachNode(node: unknown, visit: (node: SchemaNode) => void): void {
  if (typeof node !== "object" || node === null || Array.isArray(node)) return;
  for (const child of childrenOf(node)) eachNode(child, visit);
  visit(node as SchemaNode);
}

/** The definition that a node refers to, or else the node. */
export function resolved(node: SchemaNode, root: SchemaNode): SchemaNode {
  const name = node.$ref?.match(/^#\/definitions\/(.+)/)?.[1];
  return (name && root.definitions?.[name]) || node;
}
