// How long a subject is given for anything, in milliseconds. docs/architecture.md says what follows when it is late.
import type { Attempt } from "./suite.ts";

/** These are the same in both tries. */
export const ALLOWED = {
  /** One reply, event or step, unless `--timeout` says otherwise. */
  timeout: 5000,
  /** A start, unless `--start-timeout` says otherwise. */
  start: 20_000,
  /** What the spec calls promptly. */
  prompt: 1000,
  /** What is already under way, where nothing fails if it takes longer. */
  moment: 500,
  /** A stream that is silent for this long has nothing more to say for now. */
  quiet: 40,
  /** What a sidecar prints about a request may come this long after its reply. */
  lastWords: 100,
  /** A reply in a conversation that sends no `result` is over after this much silence. */
  replySilence: 1500,
  /** How late a call's time-out may come. It is less than what rounding up to a second would add. */
  lateTimeOut: 750,
  /** How long routes may go on answering 404 after a start, before that is left for the checks to judge. */
  routes: 2000,
  /** What a client may wait before it tries again, or polls. */
  reconnect: 5000,
  /** Putting things back after an interruption. */
  cleanUp: 5000,
};

/** These are short in the first try, so that they cost little when all is well, and long in the second. */
const SHORT_AND_LONG = {
  /** How long a tool or the gateway is told to take, while the check acts on the call. */
  window: [120, 2000],
  /** Letting go of a call's slot and id: the spec's 400 ms, and a margin. */
  release: [700, 1000],
  /** How long they take when the check does not wait for them: so long that a slot which is kept meanwhile shows. */
  lasting: [1700, 6000],
  /** How long refusals must go on to mean that every slot is taken. Few sidecars free a slot late. */
  full: [60, 1000],
  /** For a change of the state to show. */
  change: [1000, 2000],
  /** What a silent stream is given beyond two heartbeats. */
  heartbeat: [1500, 3000],
} as const;
export type Allowance = Exclude<keyof typeof ALLOWED, "timeout" | "start"> | keyof typeof SHORT_AND_LONG;

/** An allowance. One that is short or long includes what the way to the subject and the machine may add to it. */
export function allowance(
  name: Allowance,
  { isSecond, stalls }: Attempt,
  timeoutMs: number,
  roundTripMs: number,
): number {
  const lengths = { ...ALLOWED, ...SHORT_AND_LONG }[name];
  if (typeof lengths === "number") return lengths;
  const [short, long] = lengths;
  const margin = 6 * roundTripMs + 2 * stalls.longestMs();
  // A window holds whole requests, so it grows with the time that each is given.
  const scale = name === "window" || name === "lasting" ? Math.max(1, timeoutMs / ALLOWED.timeout) : 1;
  return Math.round(isSecond ? long * scale + 2 * margin : short + margin);
}

/** When a check is given up as not run. Each of its waits has a limit, so this ends only one that makes no headway. */
export function deadlineOf(
  timeoutMs: number,
  { slow, heartbeatMs = 0 }: { slow: boolean; heartbeatMs?: number },
): number {
  return (slow ? 400 : 50) * Math.max(timeoutMs, ALLOWED.timeout) + 40 * heartbeatMs;
}
