// Checks what the control API is given, over HTTP or in the process.
import { DISRUPTIONS, type FaultChange, type Faults, type RouteFault } from "../../specs/control.ts";
import emitSchema from "../../specs/schemas/adapter-emit.json" with { type: "json" };
import scenarioSchema from "../../specs/schemas/scenario.json" with { type: "json" };
import { UserError } from "../../specs/user-error.ts";
import { routeProblem, tidyRoute } from "../behaviour/faults/route.ts";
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
const { definitions } = scenarioSchema;
const ref = (name: string) => ({ $ref: `#/definitions/${name}` });
const fromScenario = (name: string) => ({ definitions, ...ref(name) });
const STOP = { crash: flag };
const START = { keepAddress: flag, keepPort: flag, keepState: flag };
const ERROR_CHANGES = { addError: ref("RouteFault"), removeError: ref("RouteFault"), removeAt: { type: "integer" } };

const SCHEMAS = {
  event: fromScenario("ScenarioEvent"),
  state: fromScenario("StatePatch"),
  swap: { definitions, ...closed({ expected: ref("StatePatch"), next: ref("StatePatch") }, ["expected", "next"]) },
  faults: fromScenario("Faults"),
  change: { definitions, ...closed({ set: ref("Faults"), ...ERROR_CHANGES, timeline: flag }) },
  emit: emitSchema,
  decision: closed({ allow: flag, reason: text }, ["allow"]),
  answers: { type: "array", items: { type: ["string", "array"], items: text } },
  stop: closed(STOP),
  start: closed(START),
  restart: closed({ ...STOP, ...START }),
  name: text,
  call: closed({ name: text, args: { type: "object" } }, ["name"]),
  disruption: { enum: Object.keys(DISRUPTIONS) },
  duration,
  timeoutMs: duration,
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

/** Runs before the schema, which would answer a bad route with its pattern. What has no route is left to it. */
function withTidyRoute(error: RouteFault, served: string[]): RouteFault {
  if (typeof error?.route !== "string") return error;
  const problem = routeProblem(error.route, served);
  if (problem) throw new UserError(problem);
  return { ...error, route: tidyRoute(error.route) };
}

const withTidyRoutes = (faults: Faults, served: string[]): Faults =>
  Array.isArray(faults?.errors)
    ? { ...faults, errors: faults.errors.map((error) => withTidyRoute(error, served)) }
    : faults;

export const checkedFaults = (faults: Faults, served: string[]) => checked("faults", withTidyRoutes(faults, served));

export const checkedChange = ({ set, addError, ...rest }: FaultChange, served: string[]): FaultChange =>
  checked("change", {
    ...rest,
    set: set && withTidyRoutes(set, served),
    addError: addError && withTidyRoute(addError, served),
  });
