import type { Disruption } from "../../specs/scenario.ts";
import type { Context } from "../sidecar.ts";
import { cutShort } from "./streams.ts";

const PREVIEW = { kind: "preview", preview: { messageId: "cut", parentToolUseId: null, blocks: [] } };

export function disruptStreams(context: Context, disruption: Exclude<Disruption, "restart">): void {
  const { subscribers, followers, log } = context;
  if (disruption === "cut-streams") {
    // A real event: a client that takes the id of the half that it saw will never be sent the whole.
    const event = context.encode(log.append("state.changed", JSON.stringify({ subsystems: [] })));
    const preview = context.encode({ name: "preview", data: JSON.stringify(PREVIEW) });
    for (const stream of subscribers) cutShort(stream, event);
    for (const stream of followers) cutShort(stream, preview);
  }
  for (const stream of [...subscribers, ...followers]) stream.end("abruptly");
  if (disruption === "evict-events") {
    for (let count = 0; count <= context.retention.events; count++)
      log.append("mock.filler", JSON.stringify({ count }));
  }
}
