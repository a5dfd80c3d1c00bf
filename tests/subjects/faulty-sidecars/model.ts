import { changeReplay } from "../variant/changes.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "model.sequences",
    "announces nothing more for an id that was once cancelled",
    "the endings that tool.invoked announced",
    {
      "invocation.announceEnd"(announce) {
        const cancelled = new Set<string>();
        return (call) => {
          if (!cancelled.has(call.invokeId)) announce(call);
          if (call.ending === "cancel") cancelled.add(call.invokeId);
        };
      },
    },
  ),
  defect(
    "model.sequences",
    "replays only the newest three events",
    "what was replayed",
    changeReplay((replay) => replay.slice(-3)),
  ),
];
