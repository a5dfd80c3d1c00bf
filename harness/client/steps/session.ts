import { show, Violation } from "../../runner/outcomes.ts";
import { stopwatch } from "../../runner/waiting.ts";
import { Bystander } from "../sidecar/bystander.ts";
import { ScriptedSidecar, type SidecarSetting } from "../sidecar/sidecar.ts";
import type { Client, Command, Launch, Need } from "../subjects/subject.ts";
import { Timeline } from "../timeline.ts";
import { Application } from "./application.ts";

/** The longest that a client may wait before it tries again, or polls. */
export const ALLOWED_WAIT_MS = 5000;
const TICK_MS = 50;
const QUIET_MS = 100;

export interface SessionOptions {
  has: ReadonlySet<Need>;
  timeoutMs: number;
  startTimeoutMs: number;
  slow: boolean;
  seed: number;
}

/** One sidecar and one copy of the client, for the length of a story. */
export class Session {
  readonly timeline = new Timeline();
  readonly sidecar: ScriptedSidecar;
  readonly bystander = new Bystander(this.timeline);
  readonly app: Application;
  client: Client | undefined;
  /** How long the client last took to show a change. */
  reactionMs = 0;
  isFollowing = false;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private ending: string | undefined;
  private serial = 0;
  private waitedMs = 0;

  constructor(
    readonly options: SessionOptions,
    setting: SidecarSetting,
    interruption: AbortSignal | undefined,
  ) {
    this.sidecar = new ScriptedSidecar(this.timeline, setting);
    this.app = new Application(this.timeline, this.sidecar);
    this.signal = interruption ? AbortSignal.any([interruption, this.closing.signal]) : this.closing.signal;
  }

  /** What a subject needs to start a client for this story. */
  get launch(): Launch {
    const { url, setting } = this.sidecar;
    return {
      url,
      project: setting.project.folder,
      heartbeatMs: setting.heartbeatMs,
      signal: this.signal,
      report: (line) => this.app.take(line),
      show: (text) => this.app.look(text),
      end: (why) => {
        this.ending ??= why;
        this.timeline.note("app", why);
      },
    };
  }

  get isPage(): boolean {
    return this.options.has.has("page");
  }

  /** A number that this story has not used yet. */
  unique(): number {
    return ++this.serial;
  }

  send(command: Command): void {
    const detail = "ref" in command ? ` (${command.ref}${"name" in command ? `, ${show(command.name)}` : ""})` : "";
    this.timeline.note("suite", this.isPage ? "opens the page" : `says ${command.do}${detail}`);
    this.client?.send(command);
  }

  follow(what: "events" | "state" | "conversation"): void {
    this.isFollowing = true;
    this.send({ do: `follow-${what}` });
  }

  /** Reads how long the story has waited for the client, less the time in which the suite was kept waiting itself. */
  stopwatch(): () => number {
    const start = this.waitedMs;
    return () => this.waitedMs - start;
  }

  /** Waits for `ms`, or somewhat longer on a busy machine, and says whether it came true. The driver must not end. */
  async within(ms: number, isTrue: () => unknown): Promise<boolean> {
    const [waited, elapsed] = [this.stopwatch(), stopwatch()];
    for (;;) {
      this.signal.throwIfAborted();
      if (isTrue()) return true;
      if (this.ending) throw new Violation(this.ending);
      if (waited() >= ms || elapsed() >= ms + Math.max(ms, 1000)) return false;
      const tick = stopwatch();
      await this.timeline.happening(Math.min(ms - waited(), TICK_MS));
      this.waitedMs += Math.min(tick(), TICK_MS + 10);
    }
  }

  async pause(ms: number): Promise<void> {
    await this.within(ms, () => false);
  }

  /** Waits for one step of the client, as long as a correct one may take. */
  async until(isTrue: () => unknown, failure: string | (() => Violation)): Promise<void> {
    const { timeoutMs, startTimeoutMs } = this.options;
    const elapsed = stopwatch();
    // A client may load most of its code only after its driver has printed the first line.
    const hasStarted = await this.within(startTimeoutMs, () => this.sidecar.requests.length > 0 || isTrue());
    const allowedMs = ALLOWED_WAIT_MS + timeoutMs + (this.client?.startMs ?? 0);
    if (hasStarted && (await this.within(allowedMs, isTrue))) return;
    const { message, evidence } = typeof failure === "string" ? new Violation(failure) : failure();
    const waited = `The suite waited ${Math.round(elapsed() / 1000)} s${hasStarted ? "" : ", and got no request at all"}.`;
    throw new Violation(`${message} ${waited}`, { ...evidence, allowedMs });
  }

  /** Waits for a pause in the client's requests, so that one which was already coming hides no fault. */
  async settle(quietMs = QUIET_MS, atMostMs = 10 * QUIET_MS, isEnough?: () => boolean): Promise<boolean> {
    const { requests } = this.sidecar;
    for (const elapsed = stopwatch(); elapsed() < atMostMs && !isEnough?.(); ) {
      const seen = requests.length;
      if (!(await this.within(quietMs, () => requests.length > seen))) return true;
    }
    return false;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.client?.stop();
    this.sidecar.stopListening();
    this.bystander.close();
  }
}
