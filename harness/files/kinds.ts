// Tells scenarios and discovery files from conversation streams.
import { basename } from "node:path";
import { GUI_DISCOVERY_FILENAME } from "../../specs/protocol/contract.ts";
import discoverySchema from "../../specs/schemas/discovery-file.json" with { type: "json" };
import scenarioSchema from "../../specs/schemas/scenario.json" with { type: "json" };
import { fieldsOf } from "./fields.ts";

export function hasScenarioExtension(path: string): boolean {
  return /\.(ya?ml|[cm]?[jt]s)$/i.test(path);
}

/** Whether text that has no name to go by starts as a scenario in YAML does. */
export function startsAsYaml(head: string[]): boolean {
  if (head.some((line) => /^(\{|data:)/.test(line))) return false;
  return (
    /^(#|---)/.test(head[0] ?? "") ||
    Object.keys(scenarioSchema.properties).some((key) => head[0]?.startsWith(`${key}:`))
  );
}

/** What a file is that holds this one JSON value. It goes by most fields, so that a faulty file is still known. */
export function kindOf(value: unknown, file: string): "stream" | "discovery" | "scenario" {
  if (basename(file) === GUI_DISCOVERY_FILENAME) return "discovery";
  const keys = Object.keys(fieldsOf(value));
  if (Array.isArray(value) || ["kind", "type", "ok"].some((key) => keys.includes(key))) return "stream";
  const fieldsIn = (schema: { properties: object }) =>
    keys.filter((key) => Object.hasOwn(schema.properties, key)).length;
  if (fieldsIn(discoverySchema) > fieldsIn(scenarioSchema)) return "discovery";
  return fieldsIn(scenarioSchema) > 0 ? "scenario" : "stream";
}
