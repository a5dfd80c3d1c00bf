// A route that is missing is one finding, of the check that owns its row in the table of requests.

import { orError, Violation } from "../../runner/outcomes.ts";
import type { Reply, Request } from "../http/exchange.ts";
import { cancelOf, hasFixtures, safeCall, safeTools } from "../steps/calls.ts";
import { Call } from "../steps/in-flight.ts";
import { CALL_NOTHING, CANCEL_NOTHING, isExtension, REQUESTS, type Row } from "../steps/rows.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";

const NO_ROUTE = [404, 405, 501];

async function cancelsACall(s: Sidecar): Promise<Reply> {
  const { id } = new Call(s, "wait", { ms: s.allowed("lasting") });
  return s.sendUntil(cancelOf(id), ({ succeeded }) => succeeded, s.allowed("moment"));
}

/** A route that is there may refuse its row as if it were not. It would not do so with these too. */
const OTHER_TRIES: Record<string, ((s: Sidecar) => Promise<Reply> | false)[]> = {
  "GET /state/:sub": [(s) => s.get("/state/todos"), (s) => s.get("/state/no-such-name")],
  "POST /cancel": [(s) => s.send({ ...CANCEL_NOTHING, json: {} }), (s) => hasFixtures(s, "wait") && cancelsACall(s)],
  "POST /tools/:name": [(s) => safeTools(s).length > 0 && safeCall(s)],
};

/** Whether two refusals say the same, but for the paths that they quote and for ids and times. */
function areAlike(...replies: [Reply, Reply]): boolean {
  const names = replies.flatMap(({ request }) => request.request.path.split("/"));
  const [one, other] = replies.map(({ summary, text }) =>
    names.reduce((rest, name) => rest.replaceAll(name, ""), summary + text.replace(/\\?\//g, "")),
  );
  const [same, too] = [one, other].map((text) => text?.replace(/[\da-f-]*\d[\da-f-]*/g, ""));
  return replies[0].status === replies[1].status && same === too;
}

async function expectRoute(s: Sidecar, route: string, row: Row): Promise<void> {
  const first = await orError(Violation, s.send(row));
  if (first instanceof Violation || !NO_ROUTE.includes(first.status)) return;
  const nowhere: Request = { method: row.method, path: `/${unique("no-route")}`, json: row.json };
  const unknown = await orError(Violation, s.send(nowhere));
  if (unknown instanceof Violation || !areAlike(first, unknown)) return;
  for (const send of OTHER_TRIES[route] ?? []) {
    const reply = await send(s);
    if (reply && !areAlike(reply, unknown)) return;
  }
  s.run.missingRoutes.set(route, row.owner);
  const how = `is answered ${first.summary}, just as a path that does not exist`;
  // Only a call could tell, and none is known to be safe.
  const mayExist = row === CALL_NOTHING && first.status === 404 && !safeTools(s)[0] && s.run.listedTools?.size;
  const message = mayExist
    ? `The route ${route} is missing, or has the wrong answer to an unknown tool: it ${how}, and not 404 not_invocable.`
    : `The route ${route} is missing: it ${how}.`;
  throw new Violation(message, { shown: [first], scope: first.scope, cause: row.owner });
}

/** Puts the owner of a route first, and has it look whether the route is there. */
export function owningItsRoute(check: Check): Check {
  const [route, row] = Object.entries(REQUESTS).find(([, { owner }]) => owner === check.id) ?? [];
  if (!route || !row || isExtension(row)) return check;
  const run = async (s: Sidecar) => {
    await expectRoute(s, route, row);
    return (await check.run(s)) ?? undefined;
  };
  return { ...check, phase: "routes", plain: true, run };
}
