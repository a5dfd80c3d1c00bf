import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import { type NoReply, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Pending } from "../http/client.ts";
import { Reply, type Request } from "../http/exchange.ts";
import { expectError, expectOk, isError, relyingOn } from "./expect.ts";
import { type RunContext, type Sidecar, unique } from "./sidecar.ts";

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
  return fixtures.every((fixture) => s.run.listedTools?.get(FIXTURE_TOOLS[fixture]));
}

/** For each run, the time since its calls began to be refused for load, with none let in since. */
const refusals = new WeakMap<RunContext, () => number>();

/**
 * Whether to send a call again, because the sidecar may not yet have let go of an earlier call's slot or id. Other
 * checks may win the slots that come free, so it goes on for as long as any call is let in.
 */
function mayFindRoom(s: Sidecar, reply: Reply, request: Request, waitedMs: number): boolean {
  const full = reply.status === 429;
  if (!full) refusals.delete(s.run);
  else if (!refusals.has(s.run)) refusals.set(s.run, s.time.stopwatch());
  const idHeld = isError(reply, "invoke_conflict") && request.json?.invokeId !== undefined;
  const again = full
    ? waitedMs < s.timeoutMs && (refusals.get(s.run)?.() ?? 0) < s.allowed("release")
    : idHeld && waitedMs < s.allowed("release");
  if (again) s.doubt();
  return again;
}

/** Sends a call, and again for a moment while there is no room for it. */
export function sendCall(s: Sidecar, request: Request): Promise<Reply> {
  const waited = s.time.stopwatch();
  return s.poll(
    () => s.send(request),
    (reply) => !mayFindRoom(s, reply, request, waited()),
  );
}

/** Sends a call under an id that is in flight. It waits for a slot, but not for the id. */
export function conflicting(s: Sidecar, fixture: Fixture, args: unknown, invokeId: string): Promise<Reply> {
  return s.poll(
    () => s.post(fixturePath(fixture), { args, invokeId }, { note: "with an invokeId that is in flight" }),
    ({ status }) => status !== 429,
    s.allowed("release"),
  );
}

export function call(s: Sidecar, fixture: Fixture, args: unknown, fields: CallFields = {}): Promise<Reply> {
  return sendCall(s, { method: "POST", path: fixturePath(fixture), json: { args, ...fields } });
}

/** The call that is known to do no harm: an echo or, without that fixture, the user's probe. */
export function safeCall(s: Sidecar, fields: CallFields = {}): Promise<Reply> {
  const { tool, args } = safeTool(s);
  return sendCall(s, {
    method: "POST",
    path: toolPath(tool),
    json: { args, ...fields },
    confidential: args === s.run.probe?.args,
  });
}

export function safeTool(s: Sidecar): { tool: string; args: Record<string, unknown> } {
  return (!hasFixtures(s, "echo") && s.run.probe) || { tool: FIXTURE_TOOLS.echo, args: { text: "hello" } };
}

export function cancel(s: Sidecar, invokeId: string): Promise<Reply> {
  return s.post("/cancel", { invokeId });
}

/** Cancels a call that has ended, and again for as long as the sidecar may keep its id. */
export function cancelEnded(s: Sidecar, invokeId: string): Promise<Reply> {
  return s.poll(
    () => cancel(s, invokeId),
    ({ succeeded }) => !succeeded,
    s.allowed("release"),
  );
}

/** What an echo gave back. */
export function echoed(reply: Reply): unknown {
  return fieldsOf(fieldsOf(expectOk(reply)).details).text;
}

/** A call that goes on while the check does other things. If it outlasts the check, it is cancelled. */
export class Call {
  readonly id: string;
  readonly key: string;
  /** The time since it was last sent. */
  age: () => number;
  /** Set once it has ended. */
  outcome: Reply | NoReply | undefined;
  private pending: Pending;
  private readonly ended: Promise<unknown>;
  private dropped = false;

  constructor(
    private readonly s: Sidecar,
    fixture: Fixture,
    private readonly args: { ms?: number; key?: string; [name: string]: unknown },
    { waitsForRoom = true, ...fields }: CallFields & { waitsForRoom?: boolean } = {},
  ) {
    this.id = fields.invokeId ?? unique("call");
    this.key = args.key ?? unique("key");
    const json = { args: { ...args, key: this.key }, ...fields, invokeId: this.id };
    this.age = s.time.stopwatch();
    this.pending = s.start({ method: "POST", path: fixturePath(fixture), json });
    this.ended = this.follow(waitsForRoom).catch(() => {});
    s.afterwards((tidying) => this.release(tidying));
  }

  /** Its reply, for which it is given the usual time-out and `extraMs`. */
  async reply(extraMs = 0): Promise<Reply> {
    const ms = this.s.timeoutMs + extraMs;
    await this.s.time.within(ms, this.ended);
    if (this.outcome instanceof Reply) return this.outcome;
    const exchange = () => ({ request: String(this.pending.request), response: "(no reply)" });
    throw (
      this.outcome ?? new Violation(`The call had not ended after ${ms} ms.`, { shown: [{ exchange }], allowedMs: ms })
    );
  }

  /** Its reply, once it has had the time that its arguments ask for. */
  finished(): Promise<Reply> {
    return this.reply(this.args.ms);
  }

  /** Cancels it, and expects both that and the call to answer as they must. */
  cancelled(): Promise<Reply> {
    return relyingOn(["cancel.executing"], async () => {
      expectOk(await cancel(this.s, this.id));
      const reply = await this.reply();
      expectError(reply, "cancelled");
      return reply;
    });
  }

  drop(): void {
    this.dropped = true;
    if (!this.outcome) this.pending.drop();
  }

  /** Ends it without judging how. */
  async release(s = this.s): Promise<void> {
    if (this.outcome && !this.dropped) return;
    // A cancel can overtake a call that was only just sent.
    for (const waitMs of [50, s.allowed("moment")]) {
      const { succeeded } = await cancel(s, this.id);
      await s.time.within(succeeded ? s.allowed("moment") : waitMs, this.ended);
      if (succeeded || this.outcome) return;
    }
  }

  private async follow(waitsForRoom: boolean): Promise<void> {
    const { s } = this;
    const { request } = this.pending.request;
    const waited = s.time.stopwatch();
    let outcome = await this.pending.settled;
    try {
      while (waitsForRoom && outcome instanceof Reply && mayFindRoom(s, outcome, request, waited())) {
        await s.pause(20);
        this.age = s.time.stopwatch();
        this.pending = s.start(request);
        outcome = await this.pending.settled;
      }
    } finally {
      this.outcome = outcome;
    }
  }
}
