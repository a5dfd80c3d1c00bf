// Checks what the control API is given, over HTTP or in the process.
import { DISRUPTIONS } from "../../specs/control.ts";
import { UserError } from "../../specs/user-error.ts";
import { argsCheck } from "../args-schema.ts";
import { jsonProblem } from "../json.ts";
import { shippedSchema } from "../package-file.ts";

const text = { type: "string" };
const duration = { type: "number", minimum: 0, maximum: 2 ** 31 - 1 };
const closed = (properties: object, required: string[] = []) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const fromScenario = (name: string) => () => ({
  definitions: shippedSchema("scenario").definitions,
  $ref: `#/definitions/${name}`,
});

const SCHEMAS = {
  event: fromScenario("ScenarioEvent"),
  state: fromScenario("StatePatch"),
  faults: fromScenario("Faults"),
  emit: () => shippedSchema("adapter-emit"),
  decision: () => closed({ allow: { type: "boolean" }, reason: text }, ["allow"]),
  answers: () => ({ type: "array", items: { type: ["string", "array"], items: text } }),
  restart: () => closed({ keepAddress: { type: "boolean" } }),
  disruption: () => ({ enum: Object.keys(DISRUPTIONS) }),
  duration: () => duration,
  filter: () =>
    closed({
      kind: { enum: ["exchange", "event"] },
      after: { type: "number" },
      method: text,
      path: text,
      state: { enum: ["pending", "streaming", "done", "dropped"] },
      status: { type: "number" },
      name: text,
    }),
};

const made = new Map<string, object>();

/** Returns the value, or throws a `UserError` that names the wrong field. */
export function checked<T>(kind: keyof typeof SCHEMAS, value: T): T {
  const schema = made.get(kind) ?? SCHEMAS[kind]();
  made.set(kind, schema);
  const unfit = jsonProblem(value);
  const problem = unfit ? `${[kind, ...unfit.segments].join(".")} ${unfit.message}` : argsCheck(schema)(value, kind);
  if (problem) throw new UserError(problem);
  return value;
}
