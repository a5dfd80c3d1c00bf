import type { Client } from "undici";
import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import type { Exchange } from "../../../specs/report.ts";
import { type NoReply, orError, type Traced, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Pending } from "../http/client.ts";
import { Reply, type Request } from "../http/exchange.ts";
import { CALLS_GO_ON, expectError, expectOk, isError, relyingOn, showing } from "./expect.ts";
import { type RunContext, type Sidecar, unique } from "./sidecar.ts";

/** The fields of a call's body beside `args`. */
export interface CallFields {
  invokeId?: string;
  timeoutMs?: number;
}

export interface CallOptions extends CallFields {
  request?: Partial<Request>;
  /** Whether it is sent again while there is no slot for it, as it is by default. */
  waitsForRoom?: boolean;
  /** For how long it is sent again while its id is taken. */
  idFreeInMs?: number;
  keepsConnection?: boolean;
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
function mayFindRoom(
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
  return s.poll(
    () => s.send(request),
    (reply) => !mayFindRoom(s, reply, request, waited()),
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
export class Call implements Traced {
  readonly id: string;
  readonly key: string;
  readonly timeoutMs: number | undefined;
  /** The time since it was last sent. */
  age!: () => number;
  /** Set once it has ended. */
  outcome: Reply | NoReply | undefined;
  /** With `keepsConnection`, the one that it was sent on. */
  connection: Client | undefined;
  dropped = false;
  private pending!: Pending;
  private readonly ended: Promise<unknown>;

  constructor(
    private readonly s: Sidecar,
    fixture: Fixture,
    private readonly args: { ms?: number; key?: string; [name: string]: unknown },
    private readonly options: CallOptions = {},
  ) {
    this.id = options.invokeId ?? unique("call");
    this.key = args.key ?? unique("key");
    this.timeoutMs = options.timeoutMs;
    const json = { args: { ...args, key: this.key }, timeoutMs: this.timeoutMs, invokeId: this.id };
    const request = { method: "POST", path: fixturePath(fixture), json, ...options.request };
    this.send(request);
    this.ended = this.follow(request).catch(() => {});
    s.afterwards((tidying) => this.release(tidying));
  }

  exchange(): Exchange {
    const response = this.dropped ? "(the client hung up)" : "(no reply)";
    return this.outcome instanceof Reply
      ? this.outcome.exchange()
      : { request: String(this.pending.request), response };
  }

  /** Its reply, for which it is given the usual time-out and the time that its arguments ask for, unless told less. */
  async finished(ms = this.s.timeoutMs + (this.args.ms ?? 0)): Promise<Reply> {
    await this.s.time.within(ms, this.ended);
    if (this.outcome instanceof Reply) return this.outcome;
    throw this.outcome ?? new Violation(`The call had not ended after ${ms} ms.`, { shown: [this], allowedMs: ms });
  }

  /** Cancels it, and expects both that and the call to answer as they must. */
  cancelled(): Promise<void> {
    return relyingOn(["cancel.{executing,authorizing,only-its-call}"], async () => {
      expectOk(await cancel(this.s, this.id));
      expectError(await this.finished(this.s.timeoutMs), "cancelled");
    });
  }

  /** It must still be there to cancel, unless it has had all its time and succeeded. */
  async expectUnharmed(who: string): Promise<void> {
    const cancelling = this.outcome ? undefined : await cancel(this.s, this.id);
    if (cancelling?.succeeded) return void (await this.finished(this.s.timeoutMs));
    const isDue = this.age() >= (this.args.ms ?? 0);
    const reply =
      cancelling && !isDue ? await orError(Violation, this.finished(this.s.allowed("moment"))) : await this.finished();
    const reliesOn = [...CALLS_GO_ON, "cancel.{executing,authorizing}", "timeout.executing"];
    if (reply instanceof Reply)
      return showing([], `${who} was harmed: `, () => relyingOn(reliesOn, () => expectOk(reply)));
    await showing([this], `${who} could not be cancelled: `, () =>
      relyingOn(reliesOn, () => cancelling && expectOk(cancelling)),
    );
  }

  /** Hangs up, whether or not the answer has come. */
  drop(): void {
    this.dropped ||= !this.outcome;
    if (this.dropped || this.connection) this.pending.drop();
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

  private send(request: Request): void {
    if (this.options.keepsConnection) this.connection = this.s.connections.fresh();
    this.age = this.s.time.stopwatch();
    this.pending = this.s.start(request, this.connection);
  }

  private async follow(request: Request): Promise<void> {
    const [{ s }, { waitsForRoom = true, idFreeInMs }] = [this, this.options];
    const waited = s.time.stopwatch();
    let outcome = await this.pending.settled;
    try {
      while (waitsForRoom && outcome instanceof Reply && mayFindRoom(s, outcome, request, waited(), idFreeInMs)) {
        if (this.connection) this.pending.drop();
        await s.pause(20);
        this.send(request);
        outcome = await this.pending.settled;
      }
    } finally {
      this.outcome = outcome;
    }
  }
}
