import type {
  Health,
  ServerCloseEvent,
  StateChangedEvent,
  ToolInvokedEvent,
  ToolProgressEvent,
} from "../specs/protocol/wire.ts";
import { Cursor } from "./cursor.ts";
import { type Link, parseJson, request } from "./exchange.ts";
import { type Connector, type FollowOptions, keepConnected } from "./reconnect.ts";
import { mayChangeState } from "./state.ts";
import { type Batches, type Frame, withStream } from "./stream.ts";

export interface SidecarEvent<Name extends string = string, Data = unknown> {
  id: string | undefined;
  name: Name;
  /** `undefined` when the sidecar sent something that is not JSON. */
  data: Data;
}

/** The events whose data the protocol fixes. */
export interface KnownEvents {
  "tool.progress": ToolProgressEvent;
  "tool.invoked": ToolInvokedEvent;
  "state.changed": StateChangedEvent;
  "server-close": ServerCloseEvent;
}

export function isEvent<Name extends keyof KnownEvents>(
  event: SidecarEvent,
  name: Name,
): event is SidecarEvent<Name, KnownEvents[Name]> {
  return event.name === name && typeof event.data === "object" && event.data !== null;
}

const toEvent = ({ id, event = "message", data }: Frame): SidecarEvent => ({ id, name: event, data: parseJson(data) });

export interface RouteOptions extends FollowOptions {
  onEvent: (event: SidecarEvent) => void;
}

/** Nothing is known of the route's ids, so each connection reads it from its start. */
export function followRoute(connector: Connector, path: string, options: RouteOptions): Promise<void> {
  return keepConnected(connector, options, (link, opened) =>
    withStream(link, path, undefined, async (batches) => {
      opened();
      for await (const frames of batches) for (const frame of frames) options.onEvent(toEvent(frame));
    }),
  );
}

export interface EventOptions extends FollowOptions {
  onEvent?: (event: SidecarEvent) => void;
  /** The state must be fetched again: the stream has just opened, or an event told of a change. */
  onStale?: () => void;
  /** Events may be missing before the next one: the log has moved past ours, or the sidecar has started anew. */
  onGap?: (cause: "evicted" | "restarted") => void;
}

export function followEvents(connector: Connector, options: EventOptions): Promise<void> {
  const cursor = new Cursor();
  let start: Start = {};
  let saidGoodbye = false;

  function startOver() {
    options.onGap?.("restarted");
    cursor.clear();
  }

  /** Returns only when the stream turns out to be that of another log. */
  async function deliver(batches: Batches): Promise<void> {
    for await (const frames of batches) {
      let isStale = false;
      for (const frame of frames) {
        options.signal?.throwIfAborted();
        const arrival = cursor.advance(frame);
        if (arrival === "other-log") return startOver();
        if (arrival === "repeat") continue;
        if (arrival === "after-gap") options.onGap?.("evicted");
        saidGoodbye = frame.event === "server-close";
        isStale ||= mayChangeState(frame);
        options.onEvent?.(toEvent(frame));
      }
      if (isStale && !options.signal?.aborted) options.onStale?.();
    }
  }

  return keepConnected(connector, options, (link, opened) =>
    withStream(link, "/events", cursor.resume(), async (batches) => {
      // The overlap cannot show a restart while the new log is too short to hold it, so look for other signs first.
      const before = start;
      start = { ownerToken: link.file?.ownerToken, sessionId: (await sessionOf(link)) ?? before.sessionId };
      options.signal?.throwIfAborted();
      if (cursor.isSet && (saidGoodbye || differ(before, start))) return startOver();
      opened();
      options.onStale?.();
      await deliver(batches);
    }),
  );
}

/** What tells one start of a sidecar from the next. */
interface Start {
  ownerToken?: string;
  sessionId?: string;
}

const differ = (before: Start, now: Start) =>
  before.ownerToken !== now.ownerToken || (before.sessionId !== undefined && before.sessionId !== now.sessionId);

/** A failing `/health` is no reason to give up a stream that works. */
async function sessionOf(link: Link): Promise<string | undefined> {
  return (await request<Health>(link, "/health").catch(() => undefined))?.sessionId;
}
