import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import { type NoReply, Violation } from "../../runner/outcomes.ts";
import { stopwatch, within } from "../../runner/waiting.ts";
import { fieldsOf } from "../wire/json.ts";
import { Reply } from "../wire/reply.ts";
import type { Request } from "../wire/request.ts";
import type { Pending } from "../wire/wire.ts";
import { expectError, expectOk } from "./expect.ts";
import { type Sidecar, unique } from "./sidecar.ts";

/** How long a sidecar may take, after it has answered a call, to let go of the call's slot and id. */
export const RELEASE_MS = 400;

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
  return fixtures.every((fixture) => s.run.listedTools?.has(FIXTURE_TOOLS[fixture]));
}

/** Sends a call, and again for a moment while there is no room for it. */
export function sendCall(s: Sidecar, request: Request): Promise<Reply> {
  return s.poll(
    () => s.send(request),
    (reply) => reply.status !== 429,
    RELEASE_MS,
  );
}

export function call(s: Sidecar, fixture: Fixture, args: unknown, fields: CallFields = {}): Promise<Reply> {
  return sendCall(s, { method: "POST", path: fixturePath(fixture), json: { args, ...fields } });
}

/** The call that is known to do no harm: an echo or, without that fixture, the user's probe. */
export function safeCall(s: Sidecar, fields: CallFields = {}): Promise<Reply> {
  const { tool, args } = safeTool(s);
  return sendCall(s, { method: "POST", path: toolPath(tool), json: { args, ...fields } });
}

export function safeTool(s: Sidecar): { tool: string; args: Record<string, unknown> } {
  return (!hasFixtures(s, "echo") && s.run.probe) || { tool: FIXTURE_TOOLS.echo, args: { text: "hello" } };
}

export function cancel(s: Sidecar, invokeId: string): Promise<Reply> {
  return s.post("/cancel", { invokeId });
}

/** What an echo gave back. */
export function echoed(reply: Reply): unknown {
  return fieldsOf(fieldsOf(expectOk(reply)).details).text;
}

/** A call that goes on while the check does other things. If it outlasts the check, it is cancelled. */
export class Call {
  readonly id: string;
  readonly key: string;
  /** The time since it was sent. */
  readonly age = stopwatch();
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
    const send = () => s.start({ method: "POST", path: fixturePath(fixture), json });
    this.pending = send();
    this.ended = this.follow(waitsForRoom ? send : undefined).catch(() => {});
    s.afterwards(() => this.release());
  }

  /** Its reply, for which it is given the usual time-out and `extraMs`. */
  async reply(extraMs = 0): Promise<Reply> {
    const ms = this.s.timeoutMs + extraMs;
    await within(ms, this.ended);
    if (this.outcome instanceof Reply) return this.outcome;
    const exchange = () => ({ request: String(this.pending.request), response: "(no reply)" });
    throw this.outcome ?? new Violation(`The call had not ended after ${ms} ms.`, { shown: [{ exchange }] });
  }

  /** Its reply, once it has had the time that its arguments ask for. */
  finished(): Promise<Reply> {
    return this.reply(this.args.ms);
  }

  /** Cancels it, and expects both that and the call to answer as they must. */
  async cancelled(): Promise<Reply> {
    expectOk(await cancel(this.s, this.id));
    const reply = await this.reply();
    expectError(reply, "cancelled");
    return reply;
  }

  drop(): void {
    this.dropped = true;
    if (!this.outcome) this.pending.drop();
  }

  /** Ends it without judging how. */
  async release(): Promise<void> {
    if (this.outcome && !this.dropped) return;
    await cancel(this.s, this.id);
    await within(RELEASE_MS, this.ended);
  }

  private async follow(sendAgain: (() => Pending) | undefined): Promise<void> {
    let outcome = await this.pending.settled;
    while (sendAgain && outcome instanceof Reply && outcome.status === 429 && this.age() < RELEASE_MS) {
      await this.s.pause(20);
      this.pending = sendAgain();
      outcome = await this.pending.settled;
    }
    this.outcome = outcome;
  }
}
