// `--like pi`: the real server's measured quirks.
import { systemClock } from "../../core/clock.ts";
import type { Core } from "../../core/index.ts";
import type { StateKey } from "../../core/state.ts";
import type { SseEvent, Stream } from "../../core/streams.ts";
import type { Behaviour } from "../behaviour.ts";
import { projectAsPi } from "./project.ts";
import { readAsPi } from "./requests.ts";

const MERGE_WINDOW_MS = 40;

export function likePi(core: Core): Behaviour {
  // Streams end before the calls do, so those get no `tool.invoked`.
  core.shutdown.begun.on(() => core.shutdown.endStreams("session-shutdown"));
  let hasToldMode = false;
  return {
    before: (request) => readAsPi(request, core),
    wire: (wire, request) => ({
      ...wire,
      send: (reply) => (reply.status === 413 && !request.body ? wire.end("reset") : wire.send(reply)),
      open: (status, headers) => wire.open(status, { ...headers, "cache-control": "no-cache, no-transform" }),
    }),
    stream: (stream) => (stream.request.path === "/events" ? merging(stream) : stream),
    scenario: projectAsPi,
    output: (output) => ({
      ...output,
      isNews: (key, value) =>
        (key === "approvalMode" && !hasToldMode) || outline(key, value) !== outline(key, core.state.get(key)),
      pushEvent(name, payload) {
        hasToldMode ||= name === "plan.mode";
        // Approvals travel over another channel there.
        if (name !== "permission.request") output.pushEvent(name, payload);
      },
    }),
  };
}

/** The fields by which pi tells that a value has changed, where it does not look at all of them. */
const WATCHED: Partial<Record<StateKey, string[]>> = {
  todos: ["id", "subject", "status", "summary"],
  plan: ["mode", "isPlanMode"],
};

function outline(key: StateKey, value: unknown): string {
  return key === "teammates" || key === "swarm" ? "never announced" : JSON.stringify(value, WATCHED[key]);
}

/** Of the live events in each window, only the last of each name is sent. */
function merging(stream: Stream): Stream {
  const newest = new Map<string, SseEvent>();
  let replaying = true;
  // Not `queueMicrotask`, which fake timers can replace.
  Promise.resolve().then(() => {
    replaying = false;
  });
  function flush(): void {
    for (const event of newest.values()) stream.send(event);
    newest.clear();
  }
  return {
    ...stream,
    send(event) {
      if (replaying) return stream.send(event);
      if (newest.size === 0) systemClock.after(MERGE_WINDOW_MS, flush);
      // Deleted first, so that the map stays in the order of the ids.
      newest.delete(event.name);
      newest.set(event.name, event);
      if (event.name === "server-close") flush();
    },
  };
}
