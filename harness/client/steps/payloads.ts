// The events that stories send.
import picomatch from "picomatch";
import type { Form, SseEvent } from "../sidecar/forms.ts";
import type { Session } from "./session.ts";

/** They limit only what is handed over, and `server-close` never has to be. */
export function listedNames({ topic, options: { names = [] } }: Session): string[] {
  return names.filter((name) => topic === "events" && name !== "server-close");
}

/** The name, or the nearest that the client hands over: `teammate.*` makes `teammate.progress` of `tool.progress`. */
export function nameFor(s: Session, wanted: string): string {
  const names = listedNames(s);
  const pattern = names.find((name) => name.includes("*")) ?? names[0];
  if (!pattern || picomatch.isMatch(wanted, names)) return wanted;
  return pattern.replaceAll("*", wanted.slice(wanted.lastIndexOf(".") + 1));
}

/** An event that equals no other of the story, and tells of no change. */
export function progress(s: Session, text = "working", form?: Form, details?: object): SseEvent {
  const partial = { details: { step: s.unique(), ...details }, content: [{ type: "text", text }] };
  const data = { partial, toolCallId: "run", invokeId: "call", name: "echo" };
  return { name: nameFor(s, "tool.progress"), data, form };
}

export function invoked(s: Session): SseEvent {
  const data = { toolCallId: "run", invokeId: "call", name: "todo", ok: true, cancelled: false };
  return { name: nameFor(s, "tool.invoked"), data };
}

export function notice(s: Session, subsystems: readonly string[] = s.subsystems, more?: object): SseEvent {
  const hints = { subsystems, ...(subsystems.length === 1 && { subsystem: subsystems[0] }) };
  return { name: nameFor(s, "state.changed"), data: { revision: ++s.sidecar.revision, ...hints, ...more } };
}

/** An event whose loss shows: any that is handed over, or one that tells of a change to the state. */
export function news(s: Session, text?: string, form?: Form): SseEvent {
  return s.topic === "state" ? { ...notice(s, undefined, { text }), form } : progress(s, text, form);
}

/** Only the last is news, since a later change would bring in one that was lost. */
export function several(s: Session, count: number, form?: Form): SseEvent[] {
  return Array.from({ length: count }, (_, index) => (index < count - 1 ? progress : news)(s, undefined, form));
}
