import type { Topic } from "../steps/session.ts";
import { CALL_CHECKS } from "./call.ts";
import { type Check, STREAM } from "./check.ts";
import { LIVE_CHECKS } from "./live.ts";
import { RECONNECT_CHECKS } from "./reconnect.ts";
import { RESUME_CHECKS } from "./resume.ts";
import { SSE_CHECKS } from "./sse.ts";
import { SYNC_CHECKS } from "./sync.ts";
import { TOKEN_CHECKS } from "./token.ts";
import { TRANSCRIPT_CHECKS } from "./transcript.ts";

/** Its stories are random, so it has no named cases. */
export const MODEL: Check = {
  id: "resume.model",
  about: STREAM,
  reliesOn: ["sse.*", "reconnect.*", "resume.*"],
  cases: {},
};

/** For each topic, the check whose first case has to pass before another can tell anything. */
export const FIRST_CHECKS: Record<Topic, string> = {
  events: "sse.delivers",
  state: "sync.follows",
  calls: "call.result",
  conversation: "transcript.fold",
};

/** Those that wait the most come first, so that the others fill the time. */
export const CHECKS: readonly Check[] = [
  MODEL,
  ...RECONNECT_CHECKS,
  ...RESUME_CHECKS,
  ...LIVE_CHECKS,
  ...SYNC_CHECKS,
  ...TRANSCRIPT_CHECKS,
  ...CALL_CHECKS,
  ...SSE_CHECKS,
  ...TOKEN_CHECKS,
];
