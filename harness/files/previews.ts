import { fieldsOf } from "../text/fields.ts";
import { type Fields, itemsOf, quoted, type TurnAt } from "./fields.ts";
import type { Place } from "./findings.ts";

const about = (messageId: string) => `message ${quoted(messageId)}`;

/** The rules on the previews of one conversation, and on the turns that take their place. */
export class Previews {
  readonly #open = new Map<string, { blocks: Fields[]; place: Place }>();
  /** The ids of the turns that have named each message. */
  readonly #namedBy = new Map<string, Set<unknown>>();

  frame({ messageId, blocks: sent }: Fields, place: Place): void {
    if (typeof messageId !== "string") return;
    const blocks = itemsOf(sent);
    const last = this.#open.get(messageId);
    if (blocks.length === 0) this.#open.delete(messageId);
    else this.#open.set(messageId, { blocks, place });

    if (!last && blocks.length > 0 && this.#namedBy.has(messageId)) {
      const message = `${quoted(messageId)} is previewed after its turn`;
      place.at("messageId").breaks("stream.preview-after-turn", message, about(messageId));
    }
    const earlierTexts = new Map(last?.blocks.map(({ index, text }) => [index, text]));
    for (const [position, { index, text }] of blocks.entries()) {
      const earlier = earlierTexts.get(index);
      if (typeof text !== "string" || typeof earlier !== "string" || text.startsWith(earlier)) continue;
      const message = `does not continue the text that ${quoted(messageId)} had`;
      place.at("blocks", position, "text").breaks("stream.preview-restarts", message, about(messageId));
    }
  }

  turn({ turn, place }: TurnAt): void {
    const { apiMessageId } = fieldsOf(turn.meta);
    if (typeof apiMessageId !== "string") return;
    this.#open.delete(apiMessageId);
    const turnIds = this.#namedBy.get(apiMessageId) ?? new Set();
    if (turnIds.size > 0 && !turnIds.has(turn.id)) {
      const message = `${quoted(apiMessageId)} is named by an earlier turn too`;
      place.at("meta", "apiMessageId").breaks("stream.shared-message-id", message, about(apiMessageId));
    }
    this.#namedBy.set(apiMessageId, turnIds.add(turn.id));
  }

  clear(): void {
    this.#open.clear();
  }

  end(): void {
    for (const [messageId, { place }] of this.#open) {
      const message = `${quoted(messageId)} is never removed`;
      place.at("messageId").breaks("stream.preview-left-open", message, about(messageId));
    }
  }
}
