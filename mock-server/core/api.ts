// Routes behind a token, with envelopes and streams: what the sidecar and the control API have in common.
import type { GuiEnvelope } from "../../specs/protocol/contract.ts";
import { messageOf } from "../../specs/user-error.ts";
import { createAccess } from "./access.ts";
import { andThen } from "./async.ts";
import { createBodies } from "./bodies.ts";
import type { Listener, Reply, Request, Wire } from "./exchange.ts";
import { Refusal } from "./refusal.ts";
import { createRouter, type Routes } from "./router.ts";
import { createStreams, type Heartbeat, type Stream } from "./streams.ts";

const HEADERS = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };

/** What a route returns to choose its status and its envelope itself. */
export class Answer {
  constructor(
    readonly status: number,
    readonly envelope: GuiEnvelope<unknown>,
  ) {}
}

export function refusalOf(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal("internal", messageOf(error));
}

function answerOf(outcome: unknown): Answer {
  if (outcome instanceof Answer) return outcome;
  if (!(outcome instanceof Refusal)) return new Answer(200, { ok: true, result: outcome ?? null });
  return new Answer(outcome.status, { ok: false, error: outcome.message, code: outcome.code });
}

/** A route's result, or a refusal, in its envelope. */
export function replyOf(outcome: unknown): Reply {
  const { status, envelope } = answerOf(outcome);
  return { status, headers: HEADERS, body: status === 204 ? "" : JSON.stringify(envelope) };
}

export type Api = ReturnType<typeof createApi>;

export function createApi(routes: Routes, { token, ...heartbeat }: Heartbeat & { token: string }) {
  const bodies = createBodies();
  const access = createAccess(token, bodies);
  const replies: { to(outcome: unknown, request: Request): Reply } = { to: replyOf };
  return { bodies, access, replies, router: createRouter(routes, access), streams: createStreams(heartbeat) };
}

/** Changes what goes into the routes, or what comes out of them. It has no way to take their place. */
export interface Wrapper {
  /** May edit a request, delay it, or refuse it by throwing. */
  before?(request: Request): void | Promise<void>;
  /** Wraps the way back to the client. */
  wire?(wire: Wire, request: Request): Wire;
  /** Wraps an SSE stream, event by event. */
  stream?(stream: Stream): Stream;
}

/** Answers requests. A request and its answer both pass the wrappers from first to last. */
export function listenerOf({ router, replies, streams }: Api, wrappers: readonly Wrapper[] = []): Listener {
  const handle = wrappers.reduceRight<(request: Request) => unknown>(
    (next, { before }) => (before ? (request) => andThen(before(request), () => next(request)) : next),
    (request) => router.handle(request),
  );
  return (request, transport) => {
    const wire = wrappers.reduceRight((outer, wrapper) => wrapper.wire?.(outer, request) ?? outer, transport);
    if (request.preflight) return wire.send({ status: 204, headers: {}, body: "" });
    const refuse = (error: unknown) => wire.send(replies.to(refusalOf(error), request));
    function answer(result: unknown): void {
      if (typeof result !== "function") wire.send(replies.to(result, request));
      else result(wrappers.reduceRight((outer, { stream }) => stream?.(outer) ?? outer, streams.open(wire, request)));
    }
    try {
      andThen(handle(request), answer)?.catch(refuse);
    } catch (error) {
      refuse(error);
    }
  };
}
