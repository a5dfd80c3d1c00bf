import { createHash, randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { Attempt } from "../../runner/attempt.ts";
import type { Traced } from "../../runner/outcomes.ts";
import { stopwatch } from "../../runner/waiting.ts";
import type { Discovery } from "../discovery-file.ts";
import type { Launcher } from "../launcher.ts";
import type { Probe } from "../run/options.ts";
import { EventStream } from "../wire/event-stream.ts";
import type { Request } from "../wire/request.ts";
import type { Spelling } from "../wire/spelling.ts";
import { type Reading, Wire, type WireOptions } from "../wire/wire.ts";
import { unexpected } from "./expect.ts";

/** What the checks of one run share. */
export interface RunContext {
  seed: number;
  slow: boolean;
  heartbeatMs: number | undefined;
  /** How long `GET /health` takes at best. */
  roundTripMs: number;
  /** Each name in `GET /tools` and whether it is callable, or `undefined` if the list could not be read. */
  listedTools: ReadonlyMap<string, boolean> | undefined;
  hasConversation: boolean;
  probe: Probe | undefined;
  discovery: Discovery | undefined;
  launcher: Launcher | undefined;
  /** The ids of the checks that this run will carry out. */
  planned: ReadonlySet<string>;
  /** Whether a check has ended and passed, or a requirement has been seen broken. */
  standingOf(id: string): "passed" | "broken" | undefined;
  /** The greatest id that any stream has carried. */
  newestId(): bigint | undefined;
}

/** What one try of a check has been through. It helps to tell whose fault a failure is. */
export interface Trail {
  streams: EventStream[];
  /** The id from which a replay was last expected to be whole. */
  replayedFrom?: bigint;
  /** Whether a call had to wait for a slot or an id, or a stream was refused. */
  waitedForRoom?: boolean;
}

const STREAMS_OPEN = ["events.opens", "events.frees-streams"];

/** The sidecar as one try of one check sees it. Whatever is opened through it is closed by `finish`. */
export class Sidecar extends Wire {
  private readonly cleanUps: ((s: Sidecar) => Promise<unknown>)[] = [];
  private readonly given: WireOptions;
  private child: Sidecar | undefined;

  constructor(
    options: WireOptions,
    readonly run: RunContext,
    readonly attempt: Pick<Attempt, "number" | "signal" | "stallMs">,
    readonly trail: Trail = { streams: [] },
  ) {
    const onRequest = (request: Request) => {
      attempt.signal.throwIfAborted();
      options.onRequest?.(request);
    };
    super({ ...options, onRequest });
    this.given = options;
  }

  get token(): string {
    return String(this.options.credential.token);
  }

  get timeoutMs(): number {
    return this.options.timeoutMs;
  }

  /** The newest exchange, which a report shows when a violation names none. */
  get lastExchange(): Traced | undefined {
    return this.child?.lastExchange ?? this.last;
  }

  /** The same check's view with other options. It is finished with this one, at the latest. */
  with(options: Partial<WireOptions>): Sidecar {
    const child = new Sidecar({ ...this.given, ...options }, this.run, this.attempt, this.trail);
    this.afterwards(() => child.finish());
    this.child = child;
    return child;
  }

  spelled(spelling: Spelling): Sidecar {
    return this.with({ spelling });
  }

  /** Opens a stream, which must not be refused. */
  async stream(request?: Partial<Request>, reading?: Reading): Promise<EventStream> {
    const opened = await this.open(request, reading);
    if (!(opened instanceof EventStream)) {
      // Checks that run side by side can pass a lawful limit on streams.
      if (opened.status >= 400) this.trail.waitedForRoom = true;
      throw unexpected(opened, "200 text/event-stream", STREAMS_OPEN);
    }
    this.trail.streams.push(opened);
    return opened;
  }

  pause(ms: number): Promise<void> {
    return setTimeout(ms, undefined, { signal: this.attempt.signal });
  }

  /** Repeats `attempt` until its outcome is `done` or `ms` have passed, and gives the last outcome. */
  async poll<T>(attempt: () => Promise<T> | T, done: (outcome: T) => boolean, ms = this.timeoutMs): Promise<T> {
    const elapsed = stopwatch();
    for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, 100)) {
      const last = elapsed() >= ms;
      const outcome = await attempt();
      if (last || done(outcome)) return outcome;
      await this.pause(pauseMs);
    }
  }

  /** Runs when the check has ended or been interrupted. It is given a view that still works then. */
  afterwards(cleanUp: (s: Sidecar) => Promise<unknown>): void {
    this.cleanUps.push(cleanUp);
  }

  async finish(): Promise<void> {
    const cleanUps = this.cleanUps.splice(0);
    if (cleanUps.length > 0) {
      const attempt = { ...this.attempt, signal: new AbortController().signal };
      const tidying = new Sidecar({ ...this.given, spelling: [] }, this.run, attempt);
      await Promise.allSettled(cleanUps.map((cleanUp) => cleanUp(tidying)));
      tidying.close();
    }
    this.close();
  }
}

/** A name that no earlier run can have used, whatever its seed: a sidecar remembers keys and events. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(6).toString("hex")}`;
}

/** Bytes that depend on the run's seed and on what they are for, and on nothing else. */
export function seeded({ seed }: Pick<RunContext, "seed">, purpose: string): Buffer {
  return createHash("sha256").update(`${seed} ${purpose}`).digest();
}

/**
 * Makes an observation that several checks of one run judge. The first to ask carries it out, spelled plainly. Checks
 * that are tried again share a new one.
 */
export function oncePerRun<T>(observe: (s: Sidecar) => Promise<T>): (s: Sidecar) => Promise<T> {
  const observations = new WeakMap<RunContext, (Promise<T> | undefined)[]>();
  return (s) => {
    const { number } = s.attempt;
    const byTry = observations.get(s.run) ?? [];
    observations.set(s.run, byTry);
    const observation = byTry[number] ?? observe(s.options.spelling?.length ? s.spelled([]) : s);
    byTry[number] = observation;
    // A failed one is not kept, so that one mishap does not fail every later check.
    observation.catch(() => {
      byTry[number] = undefined;
    });
    return observation;
  };
}
