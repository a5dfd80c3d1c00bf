import type { Fixture } from "../../../specs/protocol/constants.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { EventStream, SseEvent } from "../wire/event-stream.ts";
import type { Reply } from "../wire/reply.ts";

/** What a check needs beside a URL. A `safe-call` is `conformance-echo` or `--probe`. */
export type Need = Fixture | "safe-call" | "heartbeat" | "discovery" | "start" | "signals" | "conversation";

/** Judges the requirement with the same id. Its body throws a `Violation`, or returns to pass. */
export interface Check {
  id: string;
  needs?: Need[];
  /** The most calls that it has in flight at once. Checks overlap as far as the sidecar has room. */
  calls?: number;
  /** It would disturb other checks, or they it. */
  alone?: boolean;
  /** It runs alone, before any other check has caused an event. */
  early?: boolean;
  /** It reads its few events back from the replay log, so it overlaps only with others that do. */
  quiet?: boolean;
  /** How long it may take beyond the usual deadline. */
  extraMs?(s: Sidecar): number;
  run(s: Sidecar): Promise<void>;
  /** Judges each reply of every check, and says what is wrong with it. */
  everyReply?(reply: Reply, token: string): string | undefined;
  /** Judges each event on `/events` in every check, before it joins the stream's `events`. */
  everyEvent?(event: SseEvent, stream: EventStream): string | undefined;
}
