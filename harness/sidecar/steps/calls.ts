import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reply, Request } from "../http/exchange.ts";
import type { Probe } from "../run/options.ts";
import { expectOk, isError } from "./expect.ts";
import type { RunContext, Sidecar } from "./sidecar.ts";

/** The fields of a call's body beside `args`. */
export interface CallFields {
  invokeId?: string;
  timeoutMs?: number;
}

export function toolPath(name: string): string {
  return `/tools/${encodeURIComponent(name)}`;
}

export function fixturePath(fixture: Fixture): string {
  return toolPath(FIXTURE_TOOLS[fixture]);
}

export function hasFixtures(s: Sidecar, ...fixtures: Fixture[]): boolean {
  return fixtures.every((fixture) => s.run.listedTools?.[fixture === "inert" ? "has" : "get"](FIXTURE_TOOLS[fixture]));
}

/** For each run, the time since its calls began to be refused for load, with none let in since. */
const refusals = new WeakMap<RunContext, () => number>();

/**
 * Whether to send a call again, because the sidecar may not yet have let go of an earlier call's slot or id. Other
 * checks may win the slots that come free, so it goes on for as long as any call is let in.
 */
export function mayFindRoom(
  s: Sidecar,
  reply: Reply,
  request: Request,
  waitedMs: number,
  idFreeInMs = s.allowed("release"),
): boolean {
  const full = reply.status === 429;
  if (!full) refusals.delete(s.run);
  else if (!refusals.has(s.run)) refusals.set(s.run, s.time.stopwatch());
  const idHeld = isError(reply, "invoke_conflict") && request.json?.invokeId !== undefined;
  const again = full
    ? waitedMs < s.timeoutMs && (refusals.get(s.run)?.() ?? 0) < s.allowed("release")
    : idHeld && waitedMs < idFreeInMs;
  if (again) s.doubt();
  return again;
}

/** Sends a call, and again for a moment while there is no room for it. */
export function sendCall(s: Sidecar, request: Request): Promise<Reply> {
  const waited = s.time.stopwatch();
  return s.sendUntil(request, (reply) => !mayFindRoom(s, reply, request, waited()));
}

export function callOf(fixture: Fixture, args: unknown, fields: CallFields = {}): Request {
  return { method: "POST", path: fixturePath(fixture), json: { args, ...fields } };
}

export function call(s: Sidecar, fixture: Fixture, args: unknown, fields?: CallFields): Promise<Reply> {
  return sendCall(s, callOf(fixture, args, fields));
}

const ECHO: Probe = { tool: FIXTURE_TOOLS.echo, args: { text: "hello" } };

/** The calls that are known to do no harm: an echo, and the user's probes. */
export function safeTools(s: Sidecar): Probe[] {
  return [...(hasFixtures(s, "echo") ? [ECHO] : []), ...s.run.probes];
}

export function safeCall(s: Sidecar, fields: CallFields = {}, probe = safeTools(s)[0] ?? ECHO): Promise<Reply> {
  const json = { args: probe.args, ...fields };
  return sendCall(s, { method: "POST", path: toolPath(probe.tool), json, confidential: probe !== ECHO });
}

export const cancelOf = (invokeId: string): Request => ({ method: "POST", path: "/cancel", json: { invokeId } });

export function cancel(s: Sidecar, invokeId: string): Promise<Reply> {
  return s.send(cancelOf(invokeId));
}

/** Cancels a call that has ended, and again for as long as the sidecar may keep its id. */
export function cancelEnded(s: Sidecar, invokeId: string): Promise<Reply> {
  return s.sendUntil(cancelOf(invokeId), ({ succeeded }) => !succeeded, s.allowed("release"));
}

/** What an echo gave back. */
export function echoed(reply: Reply): unknown {
  return fieldsOf(fieldsOf(expectOk(reply)).details).text;
}
