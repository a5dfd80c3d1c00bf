// A story about the stream shows its outcome in the events that are handed over or, failing those, in the state.
import { ALLOWED } from "../../runner/allowances.ts";
import { NotRun } from "../../runner/outcomes.ts";
import { bytesOf, nameOf, type SseEvent } from "../sidecar/forms.ts";
import { progress } from "./payloads.ts";
import type { Session } from "./session.ts";
import { expectFresh, expectToFollowAfter, nextState } from "./state.ts";

/** The application is owed each of these events, or the change that they tell of. */
export function owe(s: Session, events: readonly SseEvent[], ledger: "owe" | "allow" = "owe"): void {
  if (s.topic === "events") s.app.events[ledger](events);
  else if (events.some(({ name }) => name === "state.changed")) s.sidecar.setState(nextState(s));
}

/** Logs events and sends them. */
export function send(s: Session, ...events: SseEvent[]): void {
  owe(s, s.sidecar.events.push(...events));
}

/** The same, for events that a correct client can miss. */
export function sendMissable(s: Session, ...events: SseEvent[]): void {
  owe(s, s.sidecar.events.push(...events), "allow");
}

/**
 * Sends a whole event and the start of `event` in one write. Once the first is handed over, the client has read up to
 * the cut, however busy the machine is. The returned function sends the rest.
 */
export async function sendCut(s: Session, event: SseEvent, cutAt: (bytes: Buffer) => number, readMs = ALLOWED.prompt) {
  const ledger = s.app.events;
  const [whole, cut] = s.sidecar.events.store([progress(s), event]) as [SseEvent, SseEvent];
  const [head, tail] = [bytesOf(whole), bytesOf(cut)];
  owe(s, [whole, cut]);
  const what = `${nameOf(whole)}, and ${nameOf(cut)}`;
  const sendRest = s.sidecar.events.sendUpTo(Buffer.concat([head, tail]), head.length + cutAt(tail), what);
  // The state does not show how far the client has read.
  if (s.topic === "state") await s.settle();
  await s.within(readMs, () => ledger.violation || !ledger.next || ledger.next === cut);
  if (ledger.violation) throw ledger.violation;
  return sendRest;
}

/**
 * Waits until the application has all that it is owed. A plain event after the others shows at once that one of them
 * was lost, or repeated. Each event that arrives gives it time for the next.
 */
export async function expectAll(s: Session, what = "the events in the timeline"): Promise<void> {
  send(s, progress(s));
  if (s.topic === "state") return expectToFollowAfter(s, what);
  const ledger = s.app.events;
  while (ledger.next && !ledger.violation) {
    const due = ledger.next;
    await s.until(() => ledger.violation || ledger.next !== due, `The application was never handed ${nameOf(due)}.`);
  }
  if (ledger.violation) throw ledger.violation;
}

/** Nothing has been sent on the stream when this returns. */
export async function openStream(s: Session): Promise<void> {
  const { streams } = s.sidecar.events;
  s.follow();
  if (s.topic === "events") return s.until(() => streams.size, "The client did not open /events.");
  await expectFresh(s, "at the start");
  const hasStream = await s.within(2 * ALLOWED.prompt, () => streams.size);
  if (!hasStream) throw new NotRun("The client holds no stream.");
  await s.settle();
}

/** How most stories about the stream begin. */
export async function followEvents(s: Session): Promise<void> {
  await openStream(s);
  await expectAll(s, "plain events");
}
