// The tables of docs/spec.md.
import { ERROR_STATUS, type ErrorCode } from "../specs/protocol/constants.ts";
import { CLIENT_REQUIREMENTS } from "../specs/requirements/client.ts";
import { SIDECAR_SECTIONS } from "../specs/requirements/index.ts";
import { REDUCER_REQUIREMENTS } from "../specs/requirements/reducer.ts";
import { type Requirement, SOURCES } from "../specs/requirements/requirement.ts";
import { VALIDATE_REQUIREMENTS } from "../specs/requirements/validate.ts";
import { ERROR_CAUSES, groupOf, type RouteGroup, SIDECAR_ROUTES } from "../specs/routes.ts";
import { resolved, type SchemaNode } from "../specs/schema-node.ts";
import { code, type Table } from "./pages.ts";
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

function routeTable(group: RouteGroup): Table {
  const routes = Object.entries(SIDECAR_ROUTES).filter(([route]) => groupOf(route) === group);
  const rows = routes.map(([route, { summary }]) => {
    const { body, result } = root.properties?.[route]?.properties ?? {};
    return [code(route), summary, cell(body), cell(result) || "an SSE stream"];
  });
  return [["Route", "Does", "Body", "`result`"], rows];
}

function requirementTable(requirements: readonly Requirement[]): Table {
  const rows = requirements.map(({ id, level, profile, sources, text, pi }) => {
    const shortfall = pi ? ` *pi ${pi}.*` : "";
    return [code(id), level.toUpperCase(), text.replaceAll("|", "\\|") + shortfall, sources.join(" "), profile];
  });
  return [["Id", "Level", "Requirement", "Source", "Profile"], rows];
}

export const SPEC_TABLES: Record<string, Table> = {
  sources: [["Source", "Meaning"], Object.entries(SOURCES)],
  routes: routeTable("protocol"),
  "conversation-routes": routeTable("conversation"),
  errors: [
    ["Status", "Code", "When"],
    Object.entries(ERROR_STATUS).map(([name, status]) => [String(status), code(name), ERROR_CAUSES[name as ErrorCode]]),
  ],
  ...Object.fromEntries(Object.entries(SIDECAR_SECTIONS).map(([name, list]) => [name, requirementTable(list)])),
  client: requirementTable(CLIENT_REQUIREMENTS),
  reducer: requirementTable(REDUCER_REQUIREMENTS),
  validate: requirementTable(VALIDATE_REQUIREMENTS),
};
