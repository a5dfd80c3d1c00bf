import { emptyLiveState } from "../../../specs/conversation/index.ts";
import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import type { Doubts } from "../../runner/doubts.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import type { Round } from "../../runner/suite.ts";
import type { Stalls, Time } from "../../runner/time.ts";
import { Bystander } from "../sidecar/bystander.ts";
import { ScriptedSidecar, type SidecarSetting } from "../sidecar/sidecar.ts";
import type { Client, Command, Launch, Need, Reach } from "../subjects/subject.ts";
import { Timeline } from "../timeline.ts";
import { Application } from "./application.ts";

const TICK_MS = 50;
const QUIET_MS = 100;

/** Those whose text the suite looks for on a page. */
export const SHOWN_SUBSYSTEMS = ["todos", "goal", "plan"] as const;

export type Topic = "events" | "state" | "calls" | "conversation";

export interface SessionOptions extends Reach, Pick<Round, "time" | "transport" | "seed" | "signal"> {
  /** What the client does in the story, and so where its outcome shows. */
  topic: Topic;
  timeoutMs: number;
  startTimeoutMs: number;
  slow: boolean;
  doubts?: Doubts;
}

/** One sidecar and one copy of the client, for the length of a story. */
export class Session {
  readonly time: Time;
  readonly timeline: Timeline;
  readonly sidecar: ScriptedSidecar;
  readonly bystander: Bystander;
  readonly app: Application;
  /** Those that are judged. */
  readonly subsystems: readonly Subsystem[];
  client: Client | undefined;
  /** How long the client last took to show a change. */
  reactionMs = 0;
  isFollowing = false;
  /** The conversation as the sidecar has told it, and whether a preview was the last that an open stream got. */
  live = emptyLiveState();
  isWriting = false;
  private readonly closing = new AbortController();
  private readonly signal: AbortSignal;
  private ending: string | undefined;
  private serial = 0;
  private readonly stalls: Stalls;

  constructor(
    readonly options: SessionOptions,
    setting: Omit<SidecarSetting, "transport" | "subsystems">,
  ) {
    const { time, transport } = options;
    this.time = time;
    this.stalls = time.watchStalls();
    this.timeline = new Timeline(time);
    this.subsystems = SUBSYSTEMS.filter((name) => this.has(name));
    // A page may need a value that it does not show.
    const subsystems = this.has("page") ? SHOWN_SUBSYSTEMS : this.subsystems;
    this.sidecar = new ScriptedSidecar(this.timeline, { ...setting, transport, subsystems });
    this.bystander = new Bystander(this.timeline, transport);
    this.app = new Application(this.timeline, this.sidecar);
    this.signal = AbortSignal.any([options.signal, this.closing.signal]);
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

  get topic(): Topic {
    return this.options.topic;
  }

  has(need: Need): boolean {
    return this.options.has.has(need);
  }

  /** A number that this story has not used yet. */
  unique(): number {
    return ++this.serial;
  }

  send(command: Command): unknown {
    const detail = "ref" in command ? ` (${command.ref}${"name" in command ? `, ${show(command.name)}` : ""})` : "";
    this.timeline.note("suite", this.has("page") ? "opens the page" : `says ${command.do}${detail}`);
    return this.client?.send(command);
  }

  follow(what = this.topic as Exclude<Topic, "calls">): unknown {
    this.isFollowing = true;
    return this.send({ do: `follow-${what}` });
  }

  /** A stopwatch that stands still while the machine stalls. */
  steadyStopwatch(): () => number {
    const [elapsed, stalledMs] = [this.time.stopwatch(), this.stalls.totalMs()];
    return () => elapsed() - (this.stalls.totalMs() - stalledMs);
  }

  /** Waits for `ms`, or somewhat longer on a busy machine, and says whether it came true. The driver must not end. */
  async within(ms: number, isTrue: () => unknown): Promise<boolean> {
    const [waited, elapsed] = [this.steadyStopwatch(), this.time.stopwatch()];
    for (;;) {
      this.signal.throwIfAborted();
      if (isTrue()) return true;
      if (this.ending) throw new Violation(this.ending);
      if (waited() >= ms || elapsed() >= ms + Math.max(ms, 1000)) return false;
      await this.timeline.happening(Math.min(Math.ceil(ms - waited()), TICK_MS));
    }
  }

  async pause(ms: number): Promise<void> {
    await this.within(ms, () => false);
  }

  /** Waits for one step of the client, as long as a correct one may take. */
  async until(isTrue: () => unknown, failure: string | (() => Violation)): Promise<void> {
    const { timeoutMs, startTimeoutMs } = this.options;
    const elapsed = this.time.stopwatch();
    // A client may load most of its code only after its driver has printed the first line.
    const hasStarted = await this.within(startTimeoutMs, () => this.sidecar.requests.length > 0 || isTrue());
    const allowedMs = ALLOWED.reconnect + timeoutMs + (this.client?.startMs ?? 0);
    if (hasStarted && (await this.within(allowedMs, isTrue))) return;
    const { message, evidence } = typeof failure === "string" ? new Violation(failure) : failure();
    const waited = `The suite waited ${Math.round(elapsed() / 1000)} s${hasStarted ? "" : ", and got no request at all"}.`;
    throw new Violation(`${message} ${waited}`, { ...evidence, allowedMs });
  }

  /** Waits for a pause in the client's requests, so that one which was already coming hides no fault. */
  async settle(quietMs = QUIET_MS, atMostMs = 10 * QUIET_MS, isEnough?: () => boolean): Promise<boolean> {
    const { requests } = this.sidecar;
    for (const elapsed = this.time.stopwatch(); elapsed() < atMostMs && !isEnough?.(); ) {
      const seen = requests.length;
      if (!(await this.within(quietMs, () => requests.length > seen))) return true;
    }
    return false;
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.stalls.stop();
    await this.client?.stop();
    this.sidecar.stopListening();
    this.bystander.close();
  }
}
