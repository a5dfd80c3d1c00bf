// The changes that several variants share.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Request as ExpressRequest, Response } from "express";
import type { Call, Ending } from "../../../mock-server/core/calls.ts";
import type { Reply, Request, Wire } from "../../../mock-server/core/exchange.ts";
import { isRefusal, Refusal } from "../../../mock-server/core/refusal.ts";
import type { SseEvent, Stream } from "../../../mock-server/core/streams.ts";
import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import type { ToolView } from "../../../specs/protocol/wire.ts";
import { later } from "../world.ts";
import type { Changes, Parts } from "./start.ts";

export const never = () => new Promise<never>(() => {});
export const isFixture = (call: Pick<Call, "tool">, fixture: Fixture) => call.tool.name === FIXTURE_TOOLS[fixture];
export const lostItsClient = ({ signal }: Call) => String(signal.reason).includes("caller has gone");

/** Changes the replies with that error code or, for `ok`, the successes. */
export function changeReply(
  code: string,
  change: (reply: Reply, req: Request, parts: Parts) => Partial<Reply>,
): Changes {
  return {
    "replies.to": (reply, parts) => (outcome, req) => {
      const usual = reply(outcome, req);
      return (outcome instanceof Refusal ? outcome.code : "ok") === code
        ? { ...usual, ...change(usual, req, parts) }
        : usual;
    },
  };
}

/** Answers with another failure, or with a result, in place of the failure with that code. */
export function answerInstead(
  code: string,
  instead: string | { result: unknown },
  when = (_req: Request) => true,
): Changes {
  const replacement = typeof instead === "string" ? new Refusal(instead, "Something else") : instead.result;
  return {
    "replies.to": (reply) => (outcome, req) =>
      reply(outcome instanceof Refusal && outcome.code === code && when(req) ? replacement : outcome, req),
  };
}

/** Changes the result of one route, such as `GET /health`. */
export function changeResult(
  route: string,
  change: (result: Record<string, unknown>, req: Request, parts: Parts) => unknown,
): Changes {
  return {
    "router.routes": (routes, parts) => ({
      ...routes,
      [route]: async (body, req) => change((await routes[route]?.(body, req)) as Record<string, unknown>, req, parts),
    }),
  };
}

/** Sees each request first, as Express has it, and keeps it by returning true. */
export function intercept(handle: (req: ExpressRequest, res: Response, parts: Parts) => boolean | undefined): Changes {
  return { prepare: (parts) => parts.server.app.use((req, res, next) => void (handle(req, res, parts) || next())) };
}

/** Stops serving, as a process does that has crashed. */
export function crash({ server }: Parts): true {
  server.http.close().closeAllConnections();
  return true;
}

/** Changes the payload of each event of one name. `undefined` drops the event. */
export function changeEvent(name: string, change: (payload: Record<string, unknown>) => unknown): Changes {
  return {
    "events.push": (pushEvent) => (eventName, payload) => {
      const changed = eventName === name ? change(payload as Record<string, unknown>) : payload;
      if (changed !== undefined) pushEvent(eventName, changed);
    },
  };
}

export function changeFrame(change: (frame: string, event: SseEvent) => string): Changes {
  return { "streams.encode": (encode) => (event) => change(encode(event), event) };
}

/** Changes how the text of a stream goes on the wire. */
export function changeWire(change: (wire: Wire) => Partial<Wire>): Changes {
  return { "streams.open": (open) => (wire, req) => open({ ...wire, ...change(wire) }, req) };
}

/** Changes what one client of a stream is sent. */
export function changeStream(change: (stream: Stream) => Partial<Stream>): Changes {
  return {
    "streams.open": (open) => (wire, req) => {
      const stream = open(wire, req);
      return { ...stream, ...change(stream) };
    },
  };
}

export const resumed = ({ request }: Stream) => request.headers["last-event-id"] !== undefined;

/** Never gives back the slot of a call that ends in this way. Its id is freed as usual. */
export function leakSlot(when: (ending: Ending | undefined, call: Call) => boolean): Changes {
  return {
    "calls.release":
      (release, { calls }) =>
      (call) => {
        release(call);
        if (when(call.ending, call)) calls.limit--;
      },
  };
}

/** Runs a tool behind the back of the call's own handling. */
export function runAnyway({ tools }: Parts, name: unknown, args: unknown): void {
  const tool = tools.get(String(name));
  tool?.execute("stray", Object(args), new AbortController().signal, () => {}).catch(() => {});
}

/** The call as its gateway or tool sees it when the abort does not reach them. */
export function deaf(call: Call): Call {
  return new Proxy(call, {
    get: (_, key) => (key === "signal" ? new AbortController().signal : Reflect.get(call, key)),
  });
}

export function alsoList(change: Record<string, unknown>): Changes {
  const extra = {
    name: "extra",
    description: "",
    parameters: {},
    guiCallable: false,
    mutating: false,
    owner: "x",
    ...change,
  };
  return { "tools.list": (list) => () => [...list(), extra as ToolView] };
}

/** Gives the right refusal, and does something else as well. */
export function afterRefusing(
  code: Parameters<typeof isRefusal>[1],
  act: (parts: Parts, name: string, body: Record<string, unknown>) => void,
): Changes {
  return {
    "invocation.invoke": (invoke, parts) => (name, body, req) =>
      invoke(name, body, req).catch((error) => {
        if (isRefusal(error, code)) act(parts, name, body);
        throw error;
      }),
  };
}

export const runsDespite = (code: Parameters<typeof isRefusal>[1]) =>
  afterRefusing(code, (parts, name, { args }) => runAnyway(parts, name, args));

export const toolNeverSeesAbort: Changes = { "invocation.runTool": (run) => (call) => run(deaf(call)) };

export const answersWhateverTheToolDoes: Changes = {
  "invocation.execute": (_, parts) => (call) =>
    parts.invocation.runTool(call).catch((error) => {
      throw call.signal.aborted ? call.signal.reason : error;
    }),
};

export const waitsForGateway: Changes = { "invocation.authorize": (authorize) => (call) => authorize(deaf(call)) };

export const runsOnceAllowed: Changes = {
  "invocation.perform": (perform, parts) => (call) => {
    if (!isFixture(call, "held")) return perform(call);
    const aborted = new Promise<never>((_, reject) =>
      call.signal.addEventListener("abort", () => reject(call.signal.reason)),
    );
    return Promise.race([
      aborted,
      parts.invocation
        .authorize(deaf(call))
        .then(() => parts.invocation.runTool(deaf(call)))
        .then(() => ({ toolCallId: call.toolCallId, invokeId: call.invokeId, content: [] })),
    ]);
  },
};

/** Merges live events by name, as the protocol allows, which loses some `tool.invoked`. */
export const mergeLiveEvents = (windowMs = 40) =>
  changeStream((stream) => {
    if (stream.request.path !== "/events") return {};
    const waiting = new Map<string, SseEvent>();
    let live = false;
    queueMicrotask(() => {
      live = true;
    });
    const flush = () => {
      for (const event of waiting.values()) stream.send(event);
      waiting.clear();
    };
    return {
      send(event) {
        if (!live) return stream.send(event);
        if (waiting.size === 0) later(windowMs, flush);
        waiting.delete(event.name);
        waiting.set(event.name, event);
      },
    };
  });

export const changeReplay = (
  change: (replay: SseEvent[], cursor: number | undefined, all: SseEvent[]) => SseEvent[],
): Changes => ({
  "events.after": (after) => (cursor) => change(after(cursor), cursor, after()),
});

export const isEvicted = (cursor: number | undefined, [oldest]: SseEvent[]) =>
  cursor !== undefined && oldest?.id !== undefined && cursor < oldest.id;

export const onMessage = (answer: (usual: () => unknown, text: string) => unknown): Changes => ({
  prepare({ router: { routes } }) {
    const usual = routes["POST /conversation/messages"];
    routes["POST /conversation/messages"] = (body, ...rest) => answer(() => usual?.(body, ...rest), String(body.text));
  },
});

export const publishWith = (publish: (path: string, text: string, usual: () => Promise<void>) => unknown): Changes => ({
  discovery: (discovery) => ({
    async publish(file) {
      await publish(String(discovery.path), JSON.stringify(file), () => discovery.publish(file));
    },
  }),
});

export const writesInPlace = publishWith((path, text) => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
});

/** Keeps a queue for each client of a route, and asks `whenFull` what to do with an event that does not fit. */
export function boundedQueue(path: string, size: number, whenFull: (stream: Stream) => unknown): Changes {
  return {
    "streams.open": (open) => (wire, req) => {
      if (req.path !== path) return open(wire, req);
      let [queued, live] = [0, false];
      queueMicrotask(() => {
        live = true;
      });
      const write = async (piece: string | Uint8Array) => {
        await wire.write(piece);
        queued = Math.max(0, queued - (String(piece).split("\nevent: ").length - 1));
      };
      const stream = open({ ...wire, write }, req);
      function send(event: SseEvent): void {
        if (live && queued >= size) return void whenFull(stream);
        if (live) queued++;
        stream.send(event);
      }
      return { ...stream, send };
    },
    "streams.isStalled": () => () => false,
  };
}

/** Holds back what `holds` picks until the next heartbeat, as a buffered writer does that only the heartbeat flushes. */
export function flushedOnABeat(holds: (event: SseEvent, isReplay: boolean, path: string) => boolean): Changes {
  return {
    "streams.open": (open) => (wire, req) => {
      const stream = open(wire, req);
      const [held, { write }] = [[] as SseEvent[], stream];
      let isReplay = true;
      queueMicrotask(() => {
        isReplay = false;
      });
      const flush = () => held.splice(0).forEach(stream.send);
      stream.write = (text) => {
        if (text.startsWith(": ping")) flush();
        write(text);
      };
      function send(event: SseEvent): void {
        held.push(event);
        if (!holds(event, isReplay, req.path)) flush();
      }
      return { ...stream, send };
    },
  };
}

/** Answers in plain text, as an HTTP library does before any handler. */
export function answerPlainly(res: Response, status: number, headers = {}): true {
  res.writeHead(status, { "content-type": "text/plain; charset=utf-8", ...headers }).end(`${status}\n`);
  return true;
}
