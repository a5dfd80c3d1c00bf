// Each route of the control API is one method of `Controls`, which checks what it is given.
import { type ControlRoutes, DISRUPTIONS, FAULT_KINDS } from "../../specs/control.ts";
import { BUILT_IN_SCENARIOS, isBuiltIn, type Scenario } from "../../specs/scenario.ts";
import { UserError } from "../../specs/user-error.ts";
import { queryOf } from "../core/exchange.ts";
import { isObject } from "../core/json.ts";
import { Refusal } from "../core/refusal.ts";
import type { Route, Routes } from "../core/router.ts";
import type { Controls } from "./interface.ts";

type BodyOf<Route extends keyof ControlRoutes> = ControlRoutes[Route] extends { body: infer Body } ? Body : unknown;

/** One that returns nothing is answered with the status. */
type Actions = {
  [Route in keyof ControlRoutes]: (body: BodyOf<Route>, id: string) => unknown;
};

/** A path would let a request run any module on the disk. */
function inline(scenario: Scenario): Scenario {
  if (!isObject(scenario)) throw new UserError("The body must be {scenario: {…}}, with the scenario as an object");
  if (scenario.extends === undefined || isBuiltIn(scenario.extends)) return scenario;
  throw new UserError(`Over HTTP, scenario.extends must be one of ${BUILT_IN_SCENARIOS.join(", ")}`);
}

function actions(controls: Controls): Actions {
  return {
    "GET /api/status": () => {},
    "GET /api/journal": (filter) => controls.journal(filter ?? {}),
    "POST /api/journal/wait": ({ timeoutMs, ...filter }) => controls.waitFor(filter, timeoutMs),
    "POST /api/journal/clear": () => controls.clearJournal(),
    "GET /api/calls": (query) => controls.calls(Object(query).name),
    "POST /api/calls/wait": ({ name, args, timeoutMs }) => controls.waitForCall(name, args, timeoutMs),
    "POST /api/holds/reached": ({ name, timeoutMs }) => controls.reached(name, timeoutMs),
    "POST /api/holds/release": ({ name }) => controls.release(name),
    "POST /api/events": ({ name, payload }) => controls.pushEvent(name, payload),
    "POST /api/state": (patch) => controls.setState(patch),
    "POST /api/state/swap": (swap) => ({ swapped: controls.swapState(swap), state: controls.state() }),
    "POST /api/conversation": (emit) => controls.emit(emit),
    "POST /api/approvals/:id": (decision, id) => controls.decide(id, decision),
    "POST /api/questions/:id": ({ answers }, id) => controls.answer(id, answers),
    "POST /api/scenario"(body) {
      if ("scenario" in body && isObject(body.scenario)) return controls.useScenario(inline(body.scenario));
      const { scenarios } = controls.status();
      if ("name" in body && scenarios.includes(body.name)) return controls.useScenario(body.name);
      throw new UserError(`Give a scenario, or a name from ${scenarios.join(", ")}`);
    },
    "POST /api/use": ({ scenario }) => controls.use(inline(scenario)),
    "POST /api/reset": () => controls.reset(),
    "POST /api/stop": (options) => controls.stop(options),
    "POST /api/start": (options) => controls.start(options),
    "POST /api/restart": (options) => controls.restart(options),
    "GET /api/faults": () => ({ faults: controls.status().faults, kinds: FAULT_KINDS, disruptions: DISRUPTIONS }),
    "POST /api/faults": (faults) => controls.setFaults(faults),
    "POST /api/faults/change": (change) => controls.changeFaults(change),
    "POST /api/disrupt": ({ disruption }) => controls.disrupt(disruption),
    "POST /api/clock": ({ advanceMs }) => controls.advance(advanceMs),
  };
}

export function controlRoutes(controls: Controls): Routes {
  const routeFor =
    (action: (body: never, id: string) => unknown): Route =>
    async (body, request) => {
      const given = request.method === "GET" ? fieldsOf(queryOf(request)) : body;
      const { token: _token, session: _session, ...fields } = given;
      try {
        return (await action(fields as never, `${request.param}`)) ?? controls.status();
      } catch (error) {
        throw error instanceof UserError ? new Refusal("bad_request", error.message) : error;
      }
    };
  return Object.fromEntries(Object.entries(actions(controls)).map(([route, action]) => [route, routeFor(action)]));
}

function fieldsOf(query: URLSearchParams): Record<string, unknown> {
  const isNumber = (field: string, text: string) => field !== "name" && /^\d+$/.test(text);
  return Object.fromEntries([...query].map(([field, text]) => [field, isNumber(field, text) ? Number(text) : text]));
}
