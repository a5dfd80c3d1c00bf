import { isDeepStrictEqual } from "node:util";
import { type AdapterEmit, applyEmit, type StreamEvent, type Turn } from "../../../specs/conversation/index.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import type { JsonObject } from "../json.ts";
import type { Form, SseEvent } from "../sidecar/forms.ts";
import { gistOf } from "../sidecar/marks.ts";
import { differenceOf } from "./difference.ts";
import type { Session } from "./session.ts";
import { flawOnPage, ROLES } from "./transcript.ts";

export function turn(s: Session, fields: Partial<Turn> = {}, text?: string): StreamEvent {
  const { role = "assistant" } = fields;
  const parts = [{ type: "text" as const, text: text ?? s.sidecar.marks.next(role) }];
  return { kind: "turn", turn: { id: `turn-${s.unique()}`, role, origin: { kind: "user-input" }, parts, ...fields } };
}

/** Each is a user's turn and the assistant's answer. */
export function exchanges(s: Session, count: number): StreamEvent[] {
  return Array.from({ length: count }, () => ROLES.map((role) => turn(s, { role }))).flat();
}

export function toolTurn(s: Session, id: string, state: "running" | "success"): StreamEvent {
  const output = state === "success" ? { output: s.sidecar.marks.next("output") } : {};
  const call = { toolCallId: id, name: "echo", caller: "model" as const, state, input: {}, ...output };
  return turn(s, { id, parts: [{ type: "tool-call", call }] });
}

/** With no text, it withdraws the preview. */
export function preview(s: Session, messageId: string, text = s.sidecar.marks.next("preview")): AdapterEmit {
  const blocks = text ? [{ index: 0, kind: "text" as const, text }] : [];
  return { kind: "preview", preview: { messageId, parentToolUseId: null, blocks } };
}

/** Stores an event, and gives the frame to send. A preview is not stored, and has no id. */
export function frameOf(s: Session, data: AdapterEmit, form?: Form): SseEvent {
  const { conversation } = s.sidecar;
  const frame = { name: data.kind, data, form };
  s.live = applyEmit(s.live, data);
  s.isWriting = data.kind === "preview" && data.preview.blocks.length > 0 && conversation.streams.size > 0;
  return data.kind === "preview" ? frame : (conversation.store([frame])[0] ?? frame);
}

export function emit(s: Session, ...emits: AdapterEmit[]): void {
  s.sidecar.conversation.send(emits.map((data) => frameOf(s, data)));
}

/** The four fields of a view. Many languages write an absent or empty one as `null`. */
function fieldsOf({ turns, notices, snapshot, result }: JsonObject) {
  return { turns: turns ?? [], notices: notices ?? [], snapshot: snapshot ?? null, result: result ?? null };
}

export function hasFold(s: Session): boolean {
  if (s.has("page")) return !flawOnPage(s);
  return !!s.app.view && isDeepStrictEqual(fieldsOf(s.app.view), fieldsOf(s.live.view));
}

/** `when` ends the sentence. */
function misfold(s: Session, when: string): Violation {
  const { app, live, sidecar } = s;
  if (s.has("page")) {
    const expected = gistOf(sidecar.marks.in(live));
    return new Violation(`The page ${flawOnPage(s)} ${when}.`, { expected, actual: `the text ${show(app.text)}` });
  }
  if (!app.view) return new Violation(`The application has no view ${when}.`);
  const { path, ...values } = differenceOf(fieldsOf(live.view), fieldsOf(app.view), "view");
  return new Violation(`The application's ${path} is not that of the fold ${when}.`, values);
}

/** A page may type its turns out one after another, so each that appears gives it time for the next. */
export async function expectFold(s: Session, when: string): Promise<void> {
  do {
    const { size } = s.app.seen;
    await s.until(
      () => hasFold(s) || s.app.seen.size > size,
      () => misfold(s, when),
    );
  } while (!hasFold(s));
}

/** The view has caught up, and goes on from there. What a client adds a moment too late shows then too. */
export async function expectToFoldAfter(s: Session, what: string): Promise<void> {
  await expectFold(s, `after ${what}`);
  await s.settle();
  emit(s, turn(s), turn(s));
  await expectFold(s, `after new turns that followed ${what}`);
}

/** How most stories about the conversation begin. After it, the client has a stream or it polls. */
export async function followConversation(s: Session): Promise<void> {
  emit(s, turn(s, { role: "user" }), turn(s), turn(s), turn(s));
  s.follow();
  await expectFold(s, "at the start");
  emit(s, turn(s));
  await expectFold(s, "after a new turn");
}
