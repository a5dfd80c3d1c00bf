// A correct sidecar, with no transport and no agent. Each part is given the parts that it uses.

import type { Clock } from "../../specs/clock.ts";
import { RETAINED_BYTES, RETAINED_EVENTS } from "../../specs/protocol/constants.ts";
import { createApi } from "./api.ts";
import { emitter, nextTurn } from "./async.ts";
import { createCalls } from "./calls.ts";
import { sleep } from "./clock.ts";
import { createConversation, createEventLog } from "./event-log.ts";
import { createInvocation } from "./invocation.ts";
import { toJson } from "./json.ts";
import type { Routes } from "./router.ts";
import { createState } from "./state.ts";
import type { Heartbeat } from "./streams.ts";
import { createTools } from "./tools.ts";

export interface Settings extends Heartbeat {
  token: string;
  sessionId: string;
  clock: Clock;
  newId(): string;
  /** Whether an aborted call keeps its slot, and holds back its answer, until its tool has ended. */
  waitForTools?: boolean;
}

export type Core = ReturnType<typeof createCore>;

export function createCore(settings: Settings) {
  const { sessionId, clock } = settings;
  const state = createState(sessionId);
  const conversation = createConversation();
  const events = Object.assign(createEventLog({ events: RETAINED_EVENTS, bytes: RETAINED_BYTES }), {
    /** It throws if the name or the payload cannot be sent. */
    push(name: string, payload: unknown): void {
      if (!/^[^\r\n]+$/.test(name)) throw new Error("An event's name must be one line of text");
      events.publish(name, toJson(payload));
    },
  });
  const pushEvent = (name: string, payload: unknown) => events.push(name, payload);
  const tools = createTools({
    pushEvent,
    setState: (subsystem, value) => state.set(subsystem, value),
    sleep: (ms, signal) => sleep(clock, ms, signal),
  });
  const calls = createCalls(settings);
  const invocation = createInvocation(tools, calls, pushEvent, settings.waitForTools);

  const routes: Routes = {
    "GET /health": () => ({ healthy: true, sessionId, approvalMode: state.get("approvalMode") }),
    "GET /tools": () => tools.list(),
    "POST /tools/:name": (body, request) => invocation.invoke(`${request.param}`, body, request),
    "POST /cancel": (body) => invocation.cancel(body),
    "GET /state": () => state.snapshot(),
    "GET /state/:sub": (_, { param }) => state.subsystem(`${param}`),
    "GET /events": () => events.subscribe,
    "GET /conversation": () => conversation.history(),
    "GET /conversation/events": () => conversation.subscribe,
  };

  let streamsEnded = false;
  const shutdown = {
    /** Tells whatever works on this sidecar to stop. */
    begun: emitter(),
    hasBegun: false,
    /** Resolves when the calls in flight have answered. */
    async endCalls(): Promise<void> {
      calls.abortAll("The sidecar is stopping");
      await nextTurn();
    },
    endStreams(reason: string): void {
      if (!streamsEnded) events.push("server-close", { reason });
      streamsEnded = true;
      for (const log of [events, conversation]) log.endStreams();
    },
    async run(reason: string): Promise<void> {
      shutdown.hasBegun = true;
      shutdown.begun.emit();
      await shutdown.endCalls();
      shutdown.endStreams(reason);
    },
  };
  return { ...createApi(routes, settings), settings, state, events, conversation, tools, calls, invocation, shutdown };
}
