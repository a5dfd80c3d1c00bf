// A page does not say what it can do, so the suite looks. What it never shows is not judged.
import { UserError } from "../../../specs/user-error.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import type { Place } from "../sidecar/marks.ts";
import { emit, exchanges, preview, toolTurn } from "../steps/conversation.ts";
import { type Session, SHOWN_SUBSYSTEMS, type Topic } from "../steps/session.ts";
import { change } from "../steps/state.ts";
import { ROLES } from "../steps/transcript.ts";
import type { Need, Reach, Subject } from "../subjects/subject.ts";
import { type Setting, withClient } from "./sessions.ts";

const PLACES: Partial<Record<Topic, readonly Place[]>> = {
  state: SHOWN_SUBSYSTEMS,
  conversation: [...ROLES, "output", "preview"],
};
const EXCHANGES = 10;

/** Each place gets a text before the page opens and another afterwards, since a faulty page may show only one of them. */
async function lookAt(s: Session): Promise<Reach> {
  const places = () => new Set<Need>([...s.app.seen].map(({ place }) => place));
  const showsAll = () => places().size === Object.values(PLACES).flat().length;
  // Not in the newest exchange, since a page may fold older cards up.
  emit(s, ...exchanges(s, EXCHANGES).toSpliced(-2, 0, toolTurn(s, "card", "success")));
  s.follow();
  await s.until(() => s.sidecar.requests.length, "It does not ask the sidecar.");
  await s.within(ALLOWED.reconnect + s.options.timeoutMs, () => s.app.seen.size);
  await s.settle();
  change(s, s.sidecar.newValues(SHOWN_SUBSYSTEMS));
  emit(s, ...exchanges(s, 1));
  const draft = preview(s, "first");
  // As long as a page may take to poll. A preview is not replayed, so it is sent again for a stream that opens late.
  for (let waitedMs = 0; waitedMs <= ALLOWED.reconnect && !showsAll(); waitedMs += ALLOWED.prompt) {
    emit(s, draft);
    await s.within(ALLOWED.prompt, showsAll);
  }
  const seen = places();
  if (SHOWN_SUBSYSTEMS.some((name) => seen.has(name))) seen.add("state");
  if (ROLES.some((role) => seen.has(role))) seen.add("conversation");
  if (!seen.has("state") && !seen.has("conversation"))
    throw new Violation("It shows no todo, goal, plan or turn.", { actual: `Its text is ${show(s.app.text)}.` });
  // Half of what it shows now, since a page may go by the room that it has.
  const leastTurns = Math.max(1, new Set(s.app.marksIn(...ROLES)).size >> 1);
  return { has: new Set([...s.options.has, ...seen]), leastTurns };
}

export async function surveyed(page: Subject, setting: Setting): Promise<Subject> {
  try {
    return Object.assign(page, await withClient(page, { ...setting, topic: "state" }, {}, lookAt));
  } catch (error) {
    if (!(error instanceof Violation)) throw error;
    const { message, evidence } = error;
    throw new UserError(
      [`The page cannot be tested. ${message}`, evidence.actual, evidence.timeline].filter(Boolean).join("\n"),
      'It has to show the "subject" of each todo, the "text" of the goal or the plan, or the turns, as visible text and with no click.\n' +
        "It finds the sidecar through {url} in its URL, through the discovery file in --cwd, or at --port with --token.",
    );
  }
}

/** A pass says what it does not speak for. */
export function unjudgedIn(topic: Topic, { has }: Reach): string | undefined {
  const unshown = has.has("page") ? PLACES[topic]?.filter((place) => !has.has(place)) : [];
  if (unshown?.length) return `Not judged in the ${topic}, since the page does not show it: ${unshown.join(", ")}.`;
}
