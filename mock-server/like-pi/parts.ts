// `--like pi`: the real server's measured quirks. docs/mock.md lists them.
import type { LoggedEvent } from "../parts/events.ts";
import type { StateKey } from "../parts/state.ts";
import type { PartOverrides } from "../sidecar.ts";
import { coerce } from "./coerce.ts";
import { piHttpParts } from "./http.ts";

const MERGE_WINDOW_MS = 40;
const TIMER_OVERFLOW_MS = 2 ** 31;

const piCallParts: PartOverrides = {
  validateArgs: (validateArgs) => (tool, args) => validateArgs(tool, coerce(tool.parameters, args)),
  onDisconnect: () => () => {},
  armTimeout: (armTimeout) => (call, timeoutMs) =>
    armTimeout(call, typeof timeoutMs === "number" && timeoutMs >= TIMER_OVERFLOW_MS ? 1 : timeoutMs),
  // A cancelled call answers, and frees its slot, only when its tool has ended.
  execute: (_, context) => async (call) => {
    call.signal.throwIfAborted();
    return context.runTool(call).finally(() => call.signal.throwIfAborted());
  },
};

/** All that pi looks at to tell whether a value has changed. */
function outline(key: StateKey, value: unknown): string {
  const fields = { todos: ["id", "subject", "status"], plan: ["mode", "isPlanMode"] }[String(key)];
  return JSON.stringify(value, fields);
}

export function likePiParts(): PartOverrides {
  let flush = () => {};
  return {
    ...piHttpParts,
    ...piCallParts,
    state: (state) => ({ ...state, isNews: (key, value) => outline(key, value) !== outline(key, state.get(key)) }),
    // Approvals travel over another channel there.
    pushEvent: (pushEvent) => (name, payload) => {
      if (name !== "permission.request") pushEvent(name, payload);
    },
    broadcast(broadcast) {
      const newest = new Map<string, LoggedEvent>();
      let timer: NodeJS.Timeout | undefined;
      flush = () => {
        clearTimeout(timer);
        for (const event of newest.values()) broadcast(event);
        newest.clear();
      };
      return (event) => {
        if (newest.size === 0) timer = setTimeout(flush, MERGE_WINDOW_MS).unref();
        // Deleted first, so that the map stays in the order of the ids.
        newest.delete(event.name);
        newest.set(event.name, event);
        if (event.name === "server-close") flush();
      };
    },
    subscribe: (subscribe) => (req, res) => {
      // The replay holds what is waiting, so the newcomer must not get it live as well.
      flush();
      subscribe(req, res);
    },
    cursor: () => (req) => {
      const cursor = Number(req.headers["last-event-id"]);
      return Number.isFinite(cursor) ? cursor : undefined;
    },
    streamHeaders: (headers) => ({ ...headers, "cache-control": "no-cache, no-transform" }),
    // Streams end before the calls do, so those get no `tool.invoked`.
    shutdown: (_, context) => async () => {
      await context.discovery.remove();
      context.endStreams("session-shutdown");
      await context.endCalls();
      await context.stopListening();
    },
  };
}
