// Tells scenarios, discovery files and strangers from conversation streams.

import { basename } from "node:path";
import { GUI_DISCOVERY_FILENAME } from "../../specs/protocol/contract.ts";
import discoverySchema from "../../specs/schemas/discovery-file.json" with { type: "json" };
import scenarioSchema from "../../specs/schemas/scenario.json" with { type: "json" };
import { fieldsOf } from "../text/fields.ts";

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

/** The names on `/events` have a dot, which those of a conversation have not. */
const isSidecarEvent = (name: unknown) => typeof name === "string" && /^(\w[\w-]*\.\w|server-close$)/.test(name);

/** People save other things from a sidecar and take them for a conversation. This says which, if the value shows it. */
export function strangerOf(value: unknown): string | undefined {
  const fields = fieldsOf(value);
  if ([fields.event, "data" in fields && fields.name].some(isSidecarEvent)) {
    return "is a capture of GET /events, which carries no conversation. Capture GET /conversation/events, or test the sidecar itself";
  }
  if (typeof fields.ok === "boolean" || "guiCallable" in fields) {
    return "is a sidecar's reply, but no conversation. Save the result of GET /conversation";
  }
  return "verdict" in fields && "checks" in fields ? "is a report of ucl-conformance" : undefined;
}
