import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { stopwatch } from "../../runner/waiting.ts";
import type { Discovery } from "../discovery-file.ts";
import type { Launcher } from "../launcher.ts";
import { Wire, type WireOptions } from "../wire/wire.ts";

/** A call that the user has declared safe. */
export interface Probe {
  tool: string;
  args: Record<string, unknown>;
}

/** What the checks of one run share. */
export interface RunContext {
  seed: number;
  slow: boolean;
  heartbeatMs: number | undefined;
  /** How long `GET /health` takes at best. */
  roundTripMs: number;
  /** The names in `GET /tools`, or `undefined` if it could not be read. */
  listedTools: ReadonlySet<string> | undefined;
  probe: Probe | undefined;
  discovery: Discovery | undefined;
  launcher: Launcher | undefined;
  /** The ids of the checks that this run will carry out. */
  planned: ReadonlySet<string>;
}

/** The sidecar as one check sees it. Whatever the check opens through it is closed when the check ends. */
export class Sidecar extends Wire {
  private readonly cleanUps: (() => Promise<unknown>)[] = [];

  constructor(
    options: WireOptions,
    readonly run: RunContext,
  ) {
    super(options);
  }

  get token(): string {
    return String(this.options.credential.token);
  }

  get timeoutMs(): number {
    return this.options.timeoutMs;
  }

  /** The same check's view of a sidecar that has been started anew. */
  at(origin: string, token: string): Sidecar {
    const other = new Sidecar({ ...this.options, origin, credential: { ...this.options.credential, token } }, this.run);
    this.signal.addEventListener("abort", () => other.close());
    return other;
  }

  pause(ms: number): Promise<void> {
    return setTimeout(ms, undefined, { signal: this.signal });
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

  /** Runs when the check has ended, however it ended. */
  afterwards(cleanUp: () => Promise<unknown>): void {
    this.cleanUps.push(cleanUp);
  }

  async finish(): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0)) {
      // A sidecar that does not answer one will not answer the rest.
      if (
        !(await cleanUp().then(
          () => true,
          () => false,
        ))
      )
        break;
    }
    this.close();
  }
}

/** A name that no earlier run can have used, whatever its seed: a sidecar remembers keys and events. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(6).toString("hex")}`;
}

/** Makes an observation that several checks of one run judge. The first to ask carries it out. */
export function oncePerRun<T>(observe: (s: Sidecar) => Promise<T>): (s: Sidecar) => Promise<T> {
  const observations = new WeakMap<RunContext, Promise<T>>();
  return (s) => {
    const observation = observations.get(s.run) ?? observe(s);
    observations.set(s.run, observation);
    // A failed one is not kept, so that one mishap does not fail every later check.
    observation.catch(() => observations.delete(s.run));
    return observation;
  };
}
