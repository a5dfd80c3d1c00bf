import type { Disruption } from "../../../specs/scenario.ts";
import type { Core } from "../../core/index.ts";
import { cutShort } from "./streams.ts";

const PREVIEW = { kind: "preview", preview: { messageId: "cut", parentToolUseId: null, blocks: [] } };

export function disruptStreams(
  { events, conversation }: Core,
  disruption: Exclude<Disruption, "restart" | "drop-calls">,
): void {
  if (disruption === "cut-streams") {
    // A real event: a client that takes the id of the half that it saw will never be sent the whole.
    const event = events.append("state.changed", JSON.stringify({ subsystems: [] }));
    for (const stream of events.subscribers) cutShort(stream, event);
    for (const stream of conversation.subscribers) cutShort(stream, { name: "preview", data: JSON.stringify(PREVIEW) });
  }
  for (const log of [events, conversation]) log.endStreams("abruptly");
  if (disruption !== "evict-events") return;
  for (let count = 0; count <= events.retention.events; count++) events.append("mock.filler", `{"count":${count}}`);
}
