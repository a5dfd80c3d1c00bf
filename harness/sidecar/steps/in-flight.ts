import type { Client } from "undici";
import type { Fixture } from "../../../specs/protocol/constants.ts";
import type { Exchange } from "../../../specs/report.ts";
import { type NoReply, type Span, type Traced, Violation } from "../../runner/outcomes.ts";
import type { Pending } from "../http/client.ts";
import { Reply, type Request } from "../http/exchange.ts";
import { type CallFields, callOf, cancel, mayFindRoom } from "./calls.ts";
import { CALLS_GO_ON, expectError, expectOk, expectThat, relyingOn, showing, unexpected } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";
import { type Counts, calibrateLog, type Stage, Tally } from "./tally.ts";

export interface CallOptions extends CallFields {
  request?: Partial<Request>;
  /** Whether it is sent again while there is no slot for it, as it is by default. */
  waitsForRoom?: boolean;
  /** For how long it is sent again while its id is taken. */
  idFreeInMs?: number;
  keepsConnection?: boolean;
}

/** A call that goes on while the check does other things. If it outlasts the check, it is cancelled. */
export class Call implements Traced {
  readonly id: string;
  readonly tally: Tally;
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
    this.tally = new Tally(s, args.key);
    this.timeoutMs = options.timeoutMs;
    const fields = { timeoutMs: this.timeoutMs, invokeId: this.id };
    const request = { ...callOf(fixture, { ...args, key: this.tally.key }, fields), ...options.request };
    this.send(request);
    this.ended = this.follow(request).catch(() => {});
    s.afterwards((tidying) => this.release(tidying));
  }

  get span(): Span {
    return this.outcome instanceof Reply ? this.outcome.span : [this.pending.request.sentAt, this.s.time.now()];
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
  expectUnharmed(who: string, ...earlier: Traced[]): Promise<void> {
    const expectCancellable = async () => {
      const cancelling = this.outcome ? undefined : await cancel(this.s, this.id);
      const isDue = this.age() >= 0.9 * (this.args.ms ?? 0);
      if (cancelling && !isDue) expectOk(cancelling);
      const reply = await this.finished(this.s.timeoutMs);
      if (cancelling?.succeeded && !reply.succeeded) return;
      const failure = reply.succeeded ? undefined : unexpected(reply, "200 with a result");
      if (failure) throw failure instanceof Violation ? failure.with({ scope: reply.scope }) : failure;
      expectThat(isDue, "It was answered before its time was up.", { shown: [reply] });
    };
    const reliesOn = [...CALLS_GO_ON, "cancel.{executing,authorizing}"];
    return showing(earlier, `${who} was harmed: `, () => relyingOn(reliesOn, expectCancellable));
  }

  /** Hangs up, whether or not the answer has come. */
  drop(withReset = false): void {
    this.dropped ||= !this.outcome;
    if (withReset && this.connection) this.s.connections.reset(this.connection);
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

/** A `conformance-wait` that has begun to execute. By default only an abort can end it in time. */
export function running(s: Sidecar, ms = 3 * s.timeoutMs, options?: CallOptions): Promise<Call> {
  return reaching(s, "started", () => new Call(s, "wait", { ms }, options));
}

/** A `conformance-held` that the gateway is thinking about. */
export function held(s: Sidecar, ms = s.allowed("lasting"), options?: CallOptions): Promise<Call> {
  return reaching(s, "authorized", () => new Call(s, "held", { ms }, options));
}

export async function reaching(s: Sidecar, stage: Stage, begin: () => Call): Promise<Call> {
  await calibrateLog(s);
  const call = begin();
  const isThere = (now: Counts) => now[stage] > 0 || call.outcome !== undefined;
  const reliesOn = stage === "authorized" ? ["gateway.{asked-first,holds-up-nobody}"] : ["concurrency.side-by-side"];
  const counts = await relyingOn(reliesOn, () => s.poll(() => call.tally.read(), isThere));
  if (call.outcome instanceof Reply) throw unexpected(call.outcome, "a call still in flight", reliesOn);
  if (call.outcome) throw call.outcome;
  const evidence = { cause: `never ${stage}`, reliesOn };
  expectThat(counts[stage] > 0, `According to conformance-log, the call was never ${stage}.`, evidence);
  return call;
}
