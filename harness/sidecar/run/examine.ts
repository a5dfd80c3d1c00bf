// A failure can mean that the sidecar has died, has no session, or has lawfully dropped events from its log.

import { ALLOWED } from "../../runner/allowances.ts";
import { describeVariations } from "../../runner/diagnosis.ts";
import { type NotRun, type Span, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { STAYS_UP } from "../checks/http.ts";
import { NO_FREE_SLOT, NoSession } from "../steps/expect.ts";
import { evictionIn } from "../steps/replay.ts";
import { answers } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { Audit } from "./audit.ts";

interface Scene {
  id: string;
  s: Sidecar;
  audit: Audit;
  /** Whether no other check ran beside it. */
  alone: boolean;
  /** A lifecycle check stops the sidecar on purpose. */
  restartsIt: boolean;
  /** By the run's clock. */
  began: number;
}

/** What an error from a check comes to, from what can still be seen on the sidecar. */
export async function examine(error: unknown, scene: Scene): Promise<unknown> {
  const { id, s, audit, alone, restartsIt, began } = scene;
  if (error instanceof NoSession) return withoutSession(error, scene);
  if (!(error instanceof Violation)) return error;
  const span: Span = [began, s.time.now()];
  if (restartsIt) return error.with({ span });
  const violation = s.shownWith(error).with({ span });
  if (!(await answers(s))) {
    const { variations } = s.attempt;
    const how = variations.length > 0 ? `, whose requests were sent ${describeVariations(variations)}` : "";
    const message = `The sidecar stopped answering during ${id}${how}, or just before. ${error.message}`;
    // It may have begun to die during the check before.
    const shown = violation.evidence.shown?.map((traced) => ({ exchange: () => traced.exchange() }));
    const dying: Span = [began - ALLOWED.moment, s.time.now()];
    const fatal = violation.with({ cause: STAYS_UP, reliesOn: [], allowedMs: undefined, shown, span: dying });
    audit.breaches.record(STAYS_UP, fatal.with({ scope: id, others: [], seenDuring: [id] }, message));
    s.attempt.doubts.dismiss();
    return fatal;
  }
  // No delay costs a sidecar its slots, and one that has lost them could not show it again.
  if (violation.evidence.cause === NO_FREE_SLOT) s.attempt.doubts.dismiss();
  return (await evictionIn(s, alone)) ?? violation;
}

/** A 503 is an excuse only if the session is really missing, and the suite cannot have ended it. */
async function withoutSession(error: NoSession, { id, s, audit }: Scene): Promise<Violation | NotRun> {
  const { violation, reply } = error;
  const { pattern } = reply.request;
  const hasWorked = audit.hasAnswered(pattern, 200) || pattern.endsWith("/events");
  if (!hasWorked && reply.code === "schema_unavailable" && pattern.includes("/tools")) return error;
  const hasSession = async () => {
    const state = await s.get("/state").catch(() => undefined);
    // A sidecar may serve its state, and no more, before it has a session.
    return state?.succeeded && (hasWorked || fieldsOf(state.envelope.result).sessionId);
  };
  const startedByUs = Boolean(s.run.launcher) && hasWorked && audit.hasAnswered("GET /state", 200);
  if (await s.poll(hasSession, Boolean, startedByUs ? s.timeoutMs : 0)) {
    // The session may have begun only just now.
    s.doubt();
    return violation.with({}, `${violation.message} It has a session, since GET /state answers.`);
  }
  const stopped = `The sidecar stopped serving during ${id}, though only the suite was using it. ${violation.message}`;
  if (startedByUs) audit.breaches.record(STAYS_UP, violation.with({ reliesOn: [], seenDuring: [id] }, stopped));
  return error;
}
