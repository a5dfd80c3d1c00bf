import { createHash, randomBytes } from "node:crypto";
import type { Client } from "undici";
import { type Allowance, allowance } from "../../runner/allowances.ts";
import { causedBy } from "../../runner/diagnosis.ts";
import { Doubts } from "../../runner/doubts.ts";
import { eachInTurn, NotRun, orError, type Traced, Violation } from "../../runner/outcomes.ts";
import type { Attempt, Variation } from "../../runner/suite.ts";
import { HttpClient, type HttpOptions, type Reading } from "../http/client.ts";
import { EventStream } from "../http/event-stream.ts";
import type { Outgoing, Reply, Request } from "../http/exchange.ts";
import { VARIATIONS } from "../http/variations.ts";
import type { Launcher } from "../launcher.ts";
import type { Probe, SidecarOptions } from "../run/options.ts";
import type { Discovery } from "../target.ts";
import { unexpected } from "./expect.ts";

/** What the checks of one run share. */
export interface RunContext extends Pick<SidecarOptions, "heartbeatMs"> {
  probes: readonly Probe[];
  seed: number;
  slow: boolean;
  /** How long `GET /health` takes at best. */
  roundTripMs: number;
  /** Each name in `GET /tools` and whether it is callable, or `undefined` if the list could not be read. */
  listedTools: ReadonlyMap<string, boolean> | undefined;
  /** Each route that it has proved to lack, such as `POST /cancel`, with the check that says so. */
  missingRoutes: Map<string, string>;
  hasConversation: boolean;
  /** It has the route for messages and, by its fixture tools, shows that it is there to be tested. */
  takesMessages: boolean;
  /** Only then does a blank message change nothing. */
  refusesBlanks: boolean;
  discovery: Discovery | undefined;
  launcher: Launcher | undefined;
  /** The ids of the checks that this run will carry out. */
  planned: ReadonlySet<string>;
  /** Whether a check has ended and passed, or a requirement has been seen broken. */
  standingOf(id: string): "passed" | "broken" | undefined;
  /** The greatest id that `/events` has carried, or the last that the conversation's stream has. */
  newestId(inConversation: boolean): bigint | string | undefined;
}

/** What one try of a check has been through. It helps to tell whose fault a failure is. */
export interface Trail {
  streams: EventStream[];
  last?: Traced;
  /** The id from which a replay was last expected to be whole. */
  replayedFrom?: bigint;
  /** A route that it left out of "every route", because the sidecar lacks it. */
  leftOut?: string;
}

const STREAMS_OPEN = ["events.opens", "events.frees-streams"];

/** The sidecar as one try of one check sees it. Whatever is opened through it is closed by `finish`. */
export class Sidecar extends HttpClient {
  readonly token = String(this.options.credential.token);
  readonly timeoutMs = this.options.timeoutMs;
  /** Whether the stream that it reads is the conversation's. */
  readonly inConversation = this.options.streamPath === "/conversation/events";
  private readonly cleanUps: ((s: Sidecar) => Promise<unknown>)[] = [];
  private readonly given: HttpOptions;

  constructor(
    options: HttpOptions,
    readonly run: RunContext,
    readonly attempt: Attempt,
    override readonly trail: Trail = { streams: [] },
  ) {
    const onRequest = (request: Outgoing) => {
      attempt.signal.throwIfAborted();
      options.onRequest?.(request);
    };
    const onDoubt = () => {
      attempt.doubts.raise();
      options.onDoubt?.();
    };
    super({ ...options, onRequest, onDoubt }, trail);
    this.given = options;
  }

  /** The violation, with the newest exchange if it names none. */
  shownWith(violation: Violation): Violation {
    return violation.with({ shown: violation.evidence.shown ?? (this.trail.last ? [this.trail.last] : []) });
  }

  /** The same check's view with other options. It is finished with this one, at the latest. */
  with(options: Partial<HttpOptions>, attempt = this.attempt, trail = this.trail): Sidecar {
    const view = new Sidecar({ ...this.given, ...options }, this.run, attempt, trail);
    this.afterwards(() => view.finish());
    return view;
  }

  /** A view for one of several stories, whose doubts and trail are its own. */
  apart(): Sidecar {
    return this.with({}, { ...this.attempt, doubts: new Doubts(this.time) }, { streams: [] });
  }

  allowed(name: Allowance): number {
    return allowance(name, this.attempt, this.timeoutMs, this.run.roundTripMs);
  }

  /** Opens a window of time, and gives its length. What fails when half of it is gone may only have been too slow. */
  window(): number {
    const ms = this.allowed("window");
    this.attempt.doubts.raise(ms / 2);
    return ms;
  }

  /** Notes that something other than the sidecar may spoil this try. */
  doubt(): void {
    this.attempt.doubts.raise();
  }

  /** A message that is meant to be refused may first be put off, for as long as a reply is being written. */
  override async send(request: Request, connection?: Client): Promise<Reply> {
    if (!("answer" in request) || request.path !== "/conversation/messages") return super.send(request, connection);
    const reply = await this.poll(
      () => super.send(request, connection),
      ({ status }) => status !== 429,
    );
    if (reply.status === 429) throw new NotRun("The sidecar had no room for another message.");
    return reply;
  }

  /** Opens a stream, which must not be refused. */
  async stream(request?: Partial<Request>, reading?: Reading): Promise<EventStream> {
    const opened = await this.open(request, reading);
    if (!(opened instanceof EventStream)) {
      // Checks that run side by side can pass a lawful limit on streams.
      if (opened.status >= 400) this.doubt();
      throw unexpected(opened, "200 text/event-stream", STREAMS_OPEN);
    }
    this.trail.streams.push(opened);
    return opened;
  }

  pause(ms: number): Promise<void> {
    return this.time.pause(ms, this.attempt.signal);
  }

  /** Repeats `attempt` until its outcome is `done` or `ms` have passed, and gives the last outcome. */
  async poll<T>(attempt: () => Promise<T> | T, done: (outcome: T) => boolean, ms = this.timeoutMs): Promise<T> {
    const elapsed = this.time.stopwatch();
    for (let pauseMs = 2; ; pauseMs = Math.min(pauseMs * 2, 100)) {
      const last = elapsed() >= ms;
      const outcome = await attempt();
      if (last || done(outcome)) return outcome;
      await this.pause(pauseMs);
    }
  }

  sendUntil(request: Request, done: (reply: Reply) => boolean, ms?: number): Promise<Reply> {
    return this.poll(() => this.send(request), done, ms);
  }

  /** Runs when the check has ended or been interrupted. It is given a view that still works then. */
  afterwards(cleanUp: (s: Sidecar) => Promise<unknown>): void {
    this.cleanUps.push(cleanUp);
  }

  async finish(): Promise<void> {
    const cleanUps = this.cleanUps.splice(0);
    if (cleanUps.length > 0) {
      const attempt = { ...this.attempt, signal: new AbortController().signal };
      const tidying = new Sidecar({ ...this.given, variations: [], keepAlive: false }, this.run, attempt);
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

type Observation<T> = { by: Sidecar; result: Promise<T> };

/**
 * Makes an observation that several checks of one run judge. The first to ask carries it out, plainly. Second
 * tries share a new one.
 */
export function oncePerRun<T>(observe: (s: Sidecar) => Promise<T>): (s: Sidecar) => Promise<T> {
  const [first, second] = [new WeakMap<RunContext, Observation<T>>(), new WeakMap<RunContext, Observation<T>>()];
  return (s) => {
    const made = s.attempt.isSecond ? second : first;
    const observation = made.get(s.run) ?? {
      by: s,
      result: observe(s.options.variations?.length ? s.with({ variations: [] }) : s),
    };
    made.set(s.run, observation);
    return observation.result.catch((error) => {
      // A failed one is not kept, so that one mishap does not fail every later check.
      if (made.get(s.run) === observation) made.delete(s.run);
      if (observation.by !== s && observation.by.attempt.doubts.standing.length > 0) s.doubt();
      throw error instanceof Violation ? error.with({ cause: error.evidence.cause ?? error.message }) : error;
    });
  };
}

export function variationsOf(requirement: string) {
  return VARIATIONS.filter((variation) => variation.requirement === requirement);
}

/** Plays a story plainly, as a control, and then with each variation. */
export async function withEach(s: Sidecar, variations: Variation[], story: (s: Sidecar) => Promise<unknown>) {
  await story(s);
  await eachInTurn(variations, async (variation) => {
    const varied = s.with({ variations: [variation] });
    const violation = await orError(Violation, story(varied));
    if (violation instanceof Violation) throw causedBy([variation], varied.shownWith(violation));
  });
}
