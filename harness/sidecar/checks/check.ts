import type { Fixture } from "../../../specs/protocol/constants.ts";
import type { EventStream, SseEvent } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";
import { rowsOf } from "../steps/routes.ts";
import type { Row, RowSet } from "../steps/rows.ts";
import type { Sidecar } from "../steps/sidecar.ts";

/** What a check needs beside a URL. A `safe-call` is `conformance-echo` or the first `--probe`. */
export type Need =
  Fixture | "safe-call" | "heartbeat" | "slow" | "discovery" | "start" | "signals" | "conversation" | "messages";

/** The phases of a run, in order. Checks overlap in `variations`, `idle` and `busy`. */
export const PHASES = [
  /** Finds the routes that are missing, which no later check is then blamed for. */
  "routes",
  /** Finds the variations that the sidecar cannot take, before other checks use them. Its own are plain. */
  "variations",
  /** No call is made, so every slot is free and the stream is idle. */
  "idle",
  /** The log is young, and no other check has a stream open. */
  "unwatched",
  "busy",
  /** It would disturb other checks, or they it. */
  "alone",
  /** It may bring a faulty sidecar down. */
  "harmful",
  "last",
  "lifecycle",
] as const;
export type Phase = (typeof PHASES)[number];

/** Judges each event on `/events` in every check, before it joins the stream's `events`. */
export interface EventRule {
  problem(event: SseEvent, stream: EventStream): string | undefined;
  /** Where the event stands, as a baseline names it. */
  scope(event: SseEvent, stream: EventStream): string;
  /** By scope, the requirements that take the blame if they fail too. */
  reliesOn?: Record<string, string[]>;
}

/** Judges the requirement with the same id. Its body throws a `Violation`, or returns to pass, perhaps with a note. */
export interface Check {
  id: string;
  needs?: Need[];
  /** The most calls that it has in flight. By default 1 if it needs a tool, and 2 if it watches one through `log`. */
  calls?: number;
  /** By default `busy` if it makes calls, and else `idle`. */
  phase?: Phase;
  /** Its requests are not varied: it takes too long to try twice, varies them itself, or judges a shared observation. */
  plain?: boolean;
  /** If it is a column of the table of requests, the rows that it has. */
  rows?: RowSet;
  /** It makes every `--probe` call, even beside the fixture tools. */
  callsProbes?: boolean;
  /** What its traffic shows may be a race. */
  crowded?: boolean;
  /** Its body only gives `everyReply` or `everyEvent` something to judge. */
  onlyMakesTraffic?: boolean;
  run(s: Sidecar): Promise<string | undefined> | Promise<void>;
  /** Judges each reply of every check, and says what is wrong with it. */
  everyReply?(reply: Reply, token: string): string | undefined;
  everyEvent?: EventRule;
}

export type Traits = Omit<Check, "id" | "run">;

export function check(id: string, ...rest: [Check["run"]] | [Traits, Check["run"]]): Check {
  const [traits, run] = rest.length === 1 ? [{}, rest[0]] : rest;
  return { id, ...traits, run };
}

/** For what every call must do, whichever tool it runs. */
export const EVERY_SAFE_CALL: Traits = { needs: ["safe-call"], callsProbes: true };

/** Longer than the 30 s after which servers commonly cut a connection or expire what they hold. */
export const LONG_HOLD_MS = 36_000;

/** A check that waits that long. Such checks share the wait, in the phase in which no event pushes theirs out. */
export function longHold(id: string, needs: Need[], run: Check["run"]): Check {
  return { id, needs: [...needs, "slow"], phase: "idle", plain: true, run };
}

/** A column of the table of requests. It ends at the first row that fails, so that one fault is found once. */
export function column(id: string, traits: Traits, story: (s: Sidecar, row: Row) => Promise<unknown>): Check {
  return check(id, { rows: "every route", ...traits }, async (s) => {
    for (const row of rowsOf(s, traits.rows)) await story(s, row);
  });
}

/** As `calls`, for a check that must have the slots to itself. Such checks start first, before any slot is lost. */
export const EVERY_SLOT = Number.POSITIVE_INFINITY;

/** A requirement with no story of its own. After its story, every check is judged by its cells in the table of calls. */
export function byCalls(id: string, ...needs: Need[]): Check {
  return { id, needs: ["echo", "wait", "log", ...needs], calls: EVERY_SLOT, plain: true, run: async () => {} };
}

/** A check that starts and stops the sidecar. */
export function lifecycleCheck(id: string, needs: Need[], run: Check["run"]): Check {
  return { id, needs: ["start", ...needs], phase: "lifecycle", plain: true, run };
}
