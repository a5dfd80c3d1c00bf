// Causes events, and recognises them on a stream.

import { type EventStream, named, type SseEvent } from "../http/event-stream.ts";
import { call, hasFixtures, safeCall } from "./calls.ts";
import { expectEqual, expectOk } from "./expect.ts";
import { isTurnWith, messageOfText, say } from "./messages.ts";
import { type Sidecar, unique } from "./sidecar.ts";

export interface Emitted {
  name: string;
  payload: unknown;
}

export type Matcher = (event: SseEvent) => boolean;

export async function emit(s: Sidecar, events: Emitted[]): Promise<void> {
  expectOk(await call(s, "emit", { events }));
}

/** Events with names of their own, so that no sidecar may merge them. */
export function distinctEvents(count: number, payload: (index: number) => unknown = (index) => ({ index })): Emitted[] {
  const prefix = unique("conformance");
  return Array.from({ length: count }, (_, index) => ({ name: `${prefix}.${index}`, payload: payload(index) }));
}

/** Whether `marker` has something to work with that is harmless beside other traffic. */
export const canEmit = (s: Sidecar) => (s.inConversation ? s.run.takesMessages : hasFixtures(s, "emit"));

/** A call that is known to do no harm, and the way to recognise its `tool.invoked`. */
export async function announcedCall(s: Sidecar): Promise<Matcher> {
  const invokeId = unique("conformance.marker");
  const { toolCallId } = Object(expectOk(await safeCall(s, { invokeId })));
  return (event) => named("tool.invoked", { invokeId })(event) || named("tool.invoked", { toolCallId })(event);
}

/**
 * Causes an event that nothing else can have caused, and gives the way to recognise it. Without `conformance-emit` it is
 * the `tool.invoked` of a safe call, which may be merged into the next one: wait for it before causing another.
 */
export async function marker(s: Sidecar): Promise<Matcher> {
  const name = unique("conformance.marker");
  if (s.inConversation) return say(s, messageOfText(name)).then(() => isTurnWith(name));
  return canEmit(s) ? emit(s, [{ name, payload: {} }]).then(() => named(name)) : announcedCall(s);
}

/** The events of the burst, and no others, must be on the stream once each, in order and unchanged. */
export function expectDelivered(what: string, stream: EventStream, burst: Emitted[], among = burst): void {
  const positions = new Map(among.map(({ name }, index) => [name, index + 1]));
  const received = stream.events.flatMap(({ name = "", payload }) => (positions.has(name) ? [{ name, payload }] : []));
  const position = ({ name }: Emitted) => positions.get(name);
  if (positions.size > 1) {
    const which = `Which of ${among.length} events ${what} holds, and in what order`;
    expectEqual(which, received.map(position), burst.map(position), stream);
  }
  const [actual, expected] = [received, burst].map((events) => events.map(({ payload }) => payload));
  expectEqual(`The data in ${what}`, actual, expected, stream);
}
