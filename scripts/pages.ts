import { readFileSync } from "node:fs";
import { CLIENT_REQUIREMENTS } from "../specs/requirements/client.ts";
import { SIDECAR_SECTIONS } from "../specs/requirements/index.ts";
import { REDUCER_REQUIREMENTS } from "../specs/requirements/reducer.ts";
import { type Requirement, SOURCES } from "../specs/requirements/requirement.ts";
import { VALIDATE_REQUIREMENTS } from "../specs/requirements/validate.ts";
import { CHECK_TABLES } from "./check-tables.ts";
import { ERROR_ROWS, ROUTE_HEAD, routeRows } from "./route-tables.ts";

type Page = [path: string, text: string];

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function requirementTable(requirements: readonly Requirement[]): string {
  const rows = requirements.map(({ id, level, profile, sources, text, pi }) => {
    const shortfall = pi ? ` *pi ${pi}.*` : "";
    return [`\`${id}\``, level.toUpperCase(), text.replaceAll("|", "\\|") + shortfall, sources.join(" "), profile];
  });
  return table(["Id", "Level", "Requirement", "Source", "Profile"], rows);
}

export function specPage(): Page {
  const sections = {
    ...SIDECAR_SECTIONS,
    client: CLIENT_REQUIREMENTS,
    reducer: REDUCER_REQUIREMENTS,
    validate: VALIDATE_REQUIREMENTS,
  };
  const tables = {
    sources: table(["Source", "Meaning"], Object.entries(SOURCES)),
    routes: table(ROUTE_HEAD, routeRows("protocol")),
    "conversation-routes": table(ROUTE_HEAD, routeRows("conversation")),
    errors: table(["Status", "Code", "When"], ERROR_ROWS),
    ...Object.fromEntries(Object.entries(sections).map(([name, list]) => [name, requirementTable(list)])),
  };
  return filledIn("docs/spec.md", tables);
}

export function architecturePage(): Page {
  const tables = Object.entries(CHECK_TABLES).map(([name, content]) => [name, table(...content)]);
  return filledIn("docs/architecture.md", Object.fromEntries(tables));
}

/** The page with each table between its `<!-- table NAME -->` and `<!-- end -->` made anew. The prose is kept. */
function filledIn(path: string, tables: Record<string, string>): Page {
  let text = readFileSync(path, "utf8");
  for (const [name, content] of Object.entries(tables)) {
    const place = new RegExp(`(?<=<!-- table ${name} -->\n).*?(?=<!-- end -->)`, "s");
    if (!place.test(text)) throw new Error(`${path} has no place for the table ${name}`);
    text = text.replace(place, () => `${content}\n`);
  }
  return [path, text];
}
