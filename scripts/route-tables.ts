// The rows of the spec's tables of routes and errors.
import { ERROR_STATUS, type ErrorCode } from "../specs/protocol/constants.ts";
import { ERROR_CAUSES, groupOf, type RouteGroup, SIDECAR_ROUTES } from "../specs/routes.ts";
import { resolved, type SchemaNode } from "../specs/schema-node.ts";
import { schemaOf } from "./schemas/generate.ts";
import { SCHEMA_TARGETS } from "./schemas/targets.ts";

const root = schemaOf("specs/routes.ts", "SidecarShapes");
const FILES: Record<string, string> = Object.assign({}, ...Object.values(SCHEMA_TARGETS));
const typeName = ({ $ref = "" }: SchemaNode) => $ref.split("/").at(-1) ?? "";

/** A value's fields in short, as in `{healthy: true, sessionId}`. The token, which any body may hold, is left out. */
function outline(node: SchemaNode): string {
  const { items, properties, required = [] } = resolved(node, root);
  if (items) return `[${outline(items)}]`;
  if (!properties) return typeName(node);
  const fields = Object.entries(properties)
    .filter(([name]) => name !== "token")
    .map(([name, field]) => name + (required.includes(name) ? "" : "?") + ("const" in field ? `: ${field.const}` : ""));
  return `{${fields.join(", ")}}`;
}

function cell(node: SchemaNode | undefined): string {
  return node ? `\`${outline(node)}\` (\`${FILES[typeName(node.items ?? node)]}.json\`)` : "";
}

export const ROUTE_HEAD = ["Route", "Does", "Body", "`result`"];

export function routeRows(group: RouteGroup): string[][] {
  return Object.entries(SIDECAR_ROUTES)
    .filter(([route]) => groupOf(route) === group)
    .map(([route, { summary }]) => {
      const { body, result } = root.properties?.[route]?.properties ?? {};
      return [`\`${route}\``, summary, cell(body), cell(result) || "an SSE stream"];
    });
}

export const ERROR_ROWS = Object.entries(ERROR_STATUS).map(([code, status]) => [
  String(status),
  `\`${code}\``,
  ERROR_CAUSES[code as ErrorCode],
]);
