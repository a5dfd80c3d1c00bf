// Before a failure counts, this asks whose it is: the check's, a variation's, a busy log's or a dead sidecar's.
import { violationIn } from "../../runner/blame.ts";
import { type NotRun, type Outcome, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { STAYS_UP } from "../checks/http/survival.ts";
import { evictionAfter } from "../steps/eviction.ts";
import { NO_FREE_SLOT, NoSession } from "../steps/expect.ts";
import { answers } from "../steps/liveness.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { causedBy } from "../steps/spellings.ts";
import { describeSpelling, type Spelling } from "../wire/spelling.ts";
import type { Audit } from "./audit.ts";

/** A failure that does not come again may be one of these races, met by chance. */
const RACES = ["replay.seam", "race.*"];

export interface Suspect {
  id: string;
  s: Sidecar;
  audit: Audit;
  /** Whether no other check ran beside it. */
  alone: boolean;
  /** A lifecycle check stops the sidecar on purpose. */
  restartsIt: boolean;
}

/** What an error from a check comes to, from what can still be seen on the sidecar. */
export async function examine(error: unknown, suspect: Suspect): Promise<unknown> {
  const { id, s, audit, alone, restartsIt } = suspect;
  if (error instanceof NoSession) return withoutSession(error, suspect);
  if (!(error instanceof Violation)) return error;
  const { evidence } = error;
  evidence.shown ??= s.lastExchange ? [s.lastExchange] : [];
  if (restartsIt) return error;
  if (!(await answers(s.options))) {
    const spelling = s.options.spelling?.length
      ? `, whose requests were sent ${describeSpelling(s.options.spelling)}`
      : "";
    const message = `The sidecar stopped answering during ${id}${spelling}, or just before. ${error.message}`;
    Object.assign(evidence, { cause: STAYS_UP, reliesOn: [], tentative: false, allowedMs: undefined });
    audit.record(STAYS_UP, new Violation(message, { ...evidence, scope: id, others: [], seenDuring: id }));
    return error;
  }
  const { replayedFrom, waitedForRoom } = s.trail;
  if (waitedForRoom && evidence.cause !== NO_FREE_SLOT) evidence.tentative ??= true;
  return (replayedFrom !== undefined && (await evictionAfter(s, replayedFrom, alone))) || error;
}

/** A 503 is an excuse only if the session is really missing, and the suite cannot have ended it. */
async function withoutSession(error: NoSession, { id, s, audit }: Suspect): Promise<Violation | NotRun> {
  const { pattern } = error.reply.request;
  const hasWorked = audit.hasServed(pattern) || pattern.endsWith("/events");
  if (!hasWorked && error.reply.code === "schema_unavailable" && pattern.includes("/tools")) return error;
  const hasSession = async () => {
    const state = await s.get("/state").catch(() => undefined);
    // A sidecar may serve its state, and no more, before it has a session.
    return state?.succeeded && (hasWorked || fieldsOf(state.envelope.result).sessionId);
  };
  const startedByUs = Boolean(s.run.launcher) && hasWorked && audit.hasServed("GET /state");
  const { message, evidence } = error.violation;
  if (await s.poll(hasSession, Boolean, startedByUs ? s.timeoutMs : 0)) {
    return new Violation(`${message} It has a session, since GET /state answers.`, { ...evidence, tentative: true });
  }
  if (startedByUs) {
    const stopped = `The sidecar stopped serving during ${id}, though only the suite was using it. ${message}`;
    audit.record(STAYS_UP, new Violation(stopped, { ...evidence, reliesOn: [], seenDuring: id }));
  }
  return error;
}

/** Tries a check that failed again plainly. If it then passes, it looks for the variation that makes it fail. */
export async function blameSpelling(
  violation: Violation,
  spelling: Spelling,
  trySpelled: (spelling: Spelling) => Promise<Outcome>,
  record: (requirement: string, violation: Violation) => void,
): Promise<Outcome> {
  const plain = await trySpelled([]);
  if (plain.problem) return plain;
  const suspects = [...spelling.map((variation) => [variation]), ...(spelling.length > 1 ? [spelling] : [])];
  for (const suspect of suspects) {
    // Each way twice, so that a variation is not blamed for a chance failure.
    const again = violationIn(await trySpelled(suspect)) && violationIn(await trySpelled(suspect));
    if (!again || !suspect[0]) continue;
    const plainAgain = await trySpelled([]);
    if (plainAgain.problem) return plainAgain;
    const blamed = causedBy(describeSpelling(suspect), again);
    if (suspect.length > 1) return { problem: blamed };
    record(suspect[0].requirement, blamed);
    return plain;
  }
  const { message, evidence } = violation;
  if (evidence.tentative) return plain;
  const reliesOn = [...RACES, ...(evidence.reliesOn ?? [])];
  return {
    problem: new Violation(`${message} It does not happen every time.`, { ...evidence, intermittent: true, reliesOn }),
  };
}
