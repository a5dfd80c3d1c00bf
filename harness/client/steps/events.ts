import { ALLOWED } from "../../runner/allowances.ts";
import { bytesOf, type Form, nameOf, type SseEvent } from "../sidecar/forms.ts";
import type { Session } from "./session.ts";

/** An event that every client knows, and that equals no other of the story. */
export function progress(s: Session, text = "working", form?: Form): SseEvent {
  const partial = { details: { step: s.unique() }, content: [{ type: "text", text }] };
  return { name: "tool.progress", data: { partial, toolCallId: "run", invokeId: "call", name: "echo" }, form };
}

export function invoked(): SseEvent {
  return {
    name: "tool.invoked",
    data: { toolCallId: "run", invokeId: "call", name: "todo", ok: true, cancelled: false },
  };
}

export function several(s: Session, count: number, form?: Form): SseEvent[] {
  return Array.from({ length: count }, () => progress(s, undefined, form));
}

/** Logs events and sends them. The application is owed each. */
export function send(s: Session, ...events: SseEvent[]): void {
  s.app.events.owe(s.sidecar.events.push(...events));
}

/** The same, for events that a correct client can miss. */
export function sendMissable(s: Session, ...events: SseEvent[]): void {
  s.app.events.allow(s.sidecar.events.push(...events));
}

/**
 * Sends a whole event and the start of `event` in one write. Once the first is handed over, the client has read up to
 * the cut, however busy the machine is. The returned function sends the rest.
 */
export async function sendCut(s: Session, event: SseEvent, cutAt: (bytes: Buffer) => number, readMs = ALLOWED.prompt) {
  const ledger = s.app.events;
  const [whole, cut] = s.sidecar.events.store([progress(s), event]) as [SseEvent, SseEvent];
  const [head, tail] = [bytesOf(whole), bytesOf(cut)];
  ledger.owe([whole, cut]);
  const what = `${nameOf(whole)}, and ${nameOf(cut)}`;
  const sendRest = s.sidecar.events.sendUpTo(Buffer.concat([head, tail]), head.length + cutAt(tail), what);
  await s.within(readMs, () => ledger.violation || !ledger.next || ledger.next === cut);
  if (ledger.violation) throw ledger.violation;
  return sendRest;
}

/** Waits until the application has all that it is owed. Each event that arrives gives it time for the next. */
export async function expectHanded(s: Session): Promise<void> {
  const ledger = s.app.events;
  while (ledger.next && !ledger.violation) {
    const due = ledger.next;
    await s.until(() => ledger.violation || ledger.next !== due, `The application was never handed ${nameOf(due)}.`);
  }
  if (ledger.violation) throw ledger.violation;
}

/** A plain event after the others shows at once that one of them was lost, or repeated. */
export async function expectAll(s: Session): Promise<void> {
  send(s, progress(s));
  await expectHanded(s);
}

export async function openStream(s: Session): Promise<void> {
  s.follow("events");
  await s.until(() => s.sidecar.events.opened, "The client did not open /events.");
}

/** How most stories about events begin. */
export async function followEvents(s: Session): Promise<void> {
  await openStream(s);
  await expectAll(s);
}
