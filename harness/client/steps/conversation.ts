import { isDeepStrictEqual } from "node:util";
import { type AdapterEmit, applyEvents, type StreamEvent, type Turn } from "../../../specs/conversation/index.ts";
import { Violation } from "../../runner/outcomes.ts";
import type { JsonObject } from "../json.ts";
import { differenceOf } from "./difference.ts";
import type { Session } from "./session.ts";

export function turn(s: Session, fields: Partial<Turn> = {}, text = "Hello"): StreamEvent {
  const number = s.unique();
  const parts = [{ type: "text" as const, text: `${text} ${number}` }];
  return {
    kind: "turn",
    turn: { id: `turn-${number}`, role: "assistant", origin: { kind: "user-input" }, parts, ...fields },
  };
}

export function preview(messageId: string, text: string): AdapterEmit {
  return { kind: "preview", preview: { messageId, parentToolUseId: null, blocks: [{ index: 0, kind: "text", text }] } };
}

/** Stores and sends events. A preview is only sent, and has no id. */
export function emit({ sidecar: { conversation } }: Session, ...emits: AdapterEmit[]): void {
  const frames = emits.flatMap((data) => {
    const frame = { name: data.kind, data };
    return data.kind === "preview" ? frame : conversation.store([frame]);
  });
  conversation.send(frames);
}

/** The four fields of a view. Many languages write an absent or empty one as `null`. */
function fieldsOf({ turns, notices, snapshot, result }: JsonObject) {
  return { turns: turns ?? [], notices: notices ?? [], snapshot: snapshot ?? null, result: result ?? null };
}

function foldOf({ sidecar }: Session) {
  return fieldsOf(applyEvents(sidecar.conversation.log.map(({ data }) => data as StreamEvent)));
}

export function hasFold(s: Session): boolean {
  return !!s.app.view && isDeepStrictEqual(fieldsOf(s.app.view), foldOf(s));
}

/** `when` ends the sentence of a failure. */
export function expectFold(s: Session, when: string): Promise<void> {
  return s.until(
    () => hasFold(s),
    () => {
      if (!s.app.view) return new Violation(`The application has no view ${when}.`);
      const { path, ...values } = differenceOf(foldOf(s), fieldsOf(s.app.view), "view");
      return new Violation(`The application's ${path} is not that of the fold ${when}.`, values);
    },
  );
}

/** How most stories about the conversation begin. After it, the client has a stream or it polls. */
export async function followConversation(s: Session): Promise<void> {
  emit(s, turn(s, { role: "user" }), turn(s));
  s.follow("conversation");
  await expectFold(s, "at the start");
  emit(s, turn(s));
  await expectFold(s, "after a new turn");
}
