// Checks what the control API is given, over HTTP or in the process.
import { DISRUPTIONS } from "../../specs/control.ts";
import emitSchema from "../../specs/schemas/adapter-emit.json" with { type: "json" };
import scenarioSchema from "../../specs/schemas/scenario.json" with { type: "json" };
import { UserError } from "../../specs/user-error.ts";
import { argsCheck } from "../core/args-schema.ts";
import { jsonProblem } from "../core/json.ts";

const text = { type: "string" };
const flag = { type: "boolean" };
const duration = { type: "number", minimum: 0, maximum: 2 ** 31 - 1 };
const closed = (properties: object, required: string[] = []) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const fromScenario = (name: string) => ({ definitions: scenarioSchema.definitions, $ref: `#/definitions/${name}` });

const SCHEMAS = {
  event: fromScenario("ScenarioEvent"),
  state: fromScenario("StatePatch"),
  faults: fromScenario("Faults"),
  emit: emitSchema,
  decision: closed({ allow: flag, reason: text }, ["allow"]),
  answers: { type: "array", items: { type: ["string", "array"], items: text } },
  restart: closed({ keepAddress: flag, keepPort: flag }),
  disruption: { enum: Object.keys(DISRUPTIONS) },
  duration,
  filter: closed({
    kind: { enum: ["exchange", "event"] },
    after: { type: "number" },
    method: text,
    path: text,
    state: { enum: ["pending", "streaming", "done", "dropped"] },
    status: { type: "number" },
    name: text,
  }),
};

/** Returns the value, or throws a `UserError` that names the wrong field. */
export function checked<T>(kind: keyof typeof SCHEMAS, value: T): T {
  const unfit = jsonProblem(value);
  const problem = unfit
    ? `${[kind, ...unfit.segments].join(".")} ${unfit.message}`
    : argsCheck(SCHEMAS[kind])(value, kind);
  if (problem) throw new UserError(problem);
  return value;
}
