// `--like pi`: the real server's measured quirks.
import { textOf } from "../../core/bodies.ts";
import { systemClock } from "../../core/clock.ts";
import type { Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { isRefusal, Refusal } from "../../core/refusal.ts";
import type { StateKey } from "../../core/state.ts";
import type { SseEvent, Stream } from "../../core/streams.ts";
import type { Behaviour } from "../behaviour.ts";
import { coerce } from "./coerce.ts";
import { projectAsPi } from "./project.ts";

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

/** Routes that pi matches as text. It matches the others segment by segment, so stray slashes do not count. */
const LITERAL_ROUTES = ["/health", "/events"];
const TIMER_OVERFLOW_MS = 2 ** 31;

/** Edits a request until the core takes it as pi takes the original: the route first, then the body, then the token. */
async function readAsPi(request: Request, { router, bodies, tools }: Core): Promise<void> {
  // As in pi, a path or a Host that makes no URL is a 500, and `//x/health` is `/health` on the host `x`.
  const { pathname } = new URL(request.url, `http://${request.headers.host ?? "127.0.0.1"}`);
  const tidy = `/${pathname.split("/").filter(Boolean).join("/")}`;
  request.path = LITERAL_ROUTES.includes(tidy) ? pathname : tidy;
  request.headers = headersAsPi(request.headers);
  try {
    if (!router.find(request)) throw new Refusal("not_found", `No route for ${request.method} ${request.path}`);
  } catch (error) {
    throw isRefusal(error, "bad_request") ? new Refusal("internal", "URI malformed") : error;
  }
  if (request.method !== "POST") return;

  // This keeps a BOM, which then fails as JSON.
  const body = bodies.parse(textOf(await bodies.collect(request), { ignoreBOM: true }));
  const tool = request.path.startsWith("/tools/") && tools.find(`${request.param}`);
  if (tool) body.args = coerce(tool.parameters, body.args);
  if (typeof body.timeoutMs === "number" && body.timeoutMs >= TIMER_OVERFLOW_MS) body.timeoutMs = 1;
  if (request.path === "/cancel" && body.invokeId === "") body.invokeId = undefined;
  request.body = body;
  // A call goes on when its caller has gone.
  request.onClose = () => {};
}

function headersAsPi({ host: _, authorization, "last-event-id": cursor, ...others }: Request["headers"]) {
  return {
    ...others,
    authorization: `${authorization}`.startsWith("Bearer ") ? authorization : undefined,
    "last-event-id": `${Math.min(Math.floor(Number(cursor)), Number.MAX_SAFE_INTEGER)}`,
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
