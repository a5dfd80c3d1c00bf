import { problemsUnder } from "../../specs/validator.ts";
import { fieldsOf } from "../text/fields.ts";
import { Conversation } from "./conversation.ts";
import type { Fields } from "./fields.ts";
import type { Place } from "./findings.ts";
import { strangerOf } from "./kinds.ts";

const KINDS: unknown[] = ["snapshot", "turn", "notice", "result", "preview"];
const isKind = (kind: unknown): kind is string => KINDS.includes(kind);
const MOST_HELD = 1000;

/** The frames of one file. It holds each to the schema, and hands it to its own conversation. */
export class Frames {
  /** How many events and previews there were. */
  emits = 0;
  /** What the file is instead, should it prove to have none. */
  stranger: string | undefined;
  /** What came before the first of them and is none. It is judged unless the file is a stranger. */
  readonly #held: [value: unknown, place: Place][] = [];
  readonly #bySession = new Map<unknown, { workspaceId: unknown; conversation: Conversation }[]>();

  /** Takes a frame, an array of frames, or the envelope of such an array. */
  take(value: unknown, place: Place): void {
    const { ok, result, kind, type } = fieldsOf(value);
    if (ok === true && kind === undefined && type === undefined && Array.isArray(result)) {
      this.take(result, place.at("result"));
    } else if (Array.isArray(value)) {
      for (const [index, frame] of value.entries()) this.#sort(frame, place.at(index));
    } else this.#sort(value, place);
  }

  end(): void {
    if (!this.stranger) this.#release();
    for (const { conversation } of [...this.#bySession.values()].flat()) conversation.end();
  }

  #sort(value: unknown, place: Place): void {
    const { kind, type } = fieldsOf(value);
    if (this.emits === 0 && !isKind(kind) && type !== "preview") {
      this.stranger ??= strangerOf(value);
      if (this.#held.length < MOST_HELD) this.#held.push([value, place]);
      else if (!this.stranger) this.#frame(value, place);
    } else {
      this.#release();
      this.#frame(value, place);
    }
  }

  #release(): void {
    for (const [value, place] of this.#held.splice(0)) this.#frame(value, place);
  }

  #frame(value: unknown, place: Place): void {
    const frame = fieldsOf(value);
    const { kind, type } = frame;
    const conversation = this.#conversationOf(frame);
    if (kind === undefined && type === "preview") {
      this.#checkSchema({ kind: "preview", preview: frame }, place, 1);
      conversation.emit("preview", frame, place);
    } else if (kind === "stopped" || kind === "error" || (kind === undefined && typeof type === "string")) {
      conversation.control(frame);
      return;
    } else {
      this.#checkSchema(value, place, 0);
      if (!isKind(kind)) return;
      conversation.emit(kind, fieldsOf(frame[kind]), place.at(kind));
    }
    this.emits++;
  }

  /** `added` is how many levels the value has that the file does not. */
  #checkSchema(value: unknown, place: Place, added: number): void {
    for (const { segments, message } of problemsUnder("adapter-emit", value)) {
      place.at(...segments.slice(added)).breaks("stream.schema", message);
    }
  }

  /** Not every frame of a session need name its workspace. */
  #conversationOf({ sessionId, workspaceId }: Fields): Conversation {
    const known = this.#bySession.get(sessionId ?? undefined) ?? [];
    let entry = known.findLast((entry) => !workspaceId || !entry.workspaceId || entry.workspaceId === workspaceId);
    if (!entry) {
      entry = { workspaceId, conversation: new Conversation() };
      this.#bySession.set(sessionId ?? undefined, [...known, entry]);
    }
    entry.workspaceId ||= workspaceId;
    return entry.conversation;
  }
}
