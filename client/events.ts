import type { PiEvents, PiState } from "../specs/pi/index.ts";
import type {
  ServerCloseEvent,
  StateChangedEvent,
  ToolInvokedEvent,
  ToolProgressEvent,
} from "../specs/protocol/wire.ts";
import { type EventLog, followFrames, type GapOptions } from "./event-log.ts";
import { parseJson } from "./exchange.ts";
import type { StreamStatus } from "./reconnect.ts";
import type { SharedStream } from "./shared-stream.ts";
import { STATE } from "./state.ts";
import type { Frame } from "./stream.ts";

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

/** The events that go with a type of state, as a map from name to data. */
export type EventsOf<State> = State extends PiState ? PiEvents : object;

type WithKnown<Events> = Omit<KnownEvents, keyof Events> & Events;
type ByName<Events> = { [Name in keyof Events & string]: SidecarEvent<Name, Events[Name]> }[keyof Events & string];

/** A union that narrows by `name`. Other names can arrive too: `never` keeps their data out of the known cases. */
export type TypedEvent<Events> = [keyof Events] extends [never]
  ? SidecarEvent
  : ByName<WithKnown<Events>> | SidecarEvent<string, never>;

/** What a running tool reports: the `partial` of `tool.progress`. */
export type ProgressOf<Events> = Events extends { "tool.progress": { partial: infer Progress } } ? Progress : unknown;

export function isEvent<Name extends keyof KnownEvents>(
  event: SidecarEvent,
  name: Name,
): event is SidecarEvent<Name, KnownEvents[Name]> {
  return event.name === name && typeof event.data === "object" && event.data !== null;
}

export function toEvent({ id, event = "message", data }: Frame): SidecarEvent {
  return { id, name: event, data: parseJson(data) };
}

export interface EventOptions<Event = SidecarEvent> extends GapOptions {
  onEvent?: (event: Event) => void;
  /** The state must be fetched again: the stream has just opened, or an event told of a change. */
  onStale?: () => void;
}

export function followEvents<Event>(events: SharedStream<EventLog>, options: EventOptions<Event>): Promise<void> {
  const { signal } = options;
  function onStatus(status: StreamStatus) {
    options.onStatus?.(status);
    if (status.state === "open" && !signal?.aborted) options.onStale?.();
  }
  return followFrames(events, { ...options, onStatus }, (frames) => {
    for (const frame of frames) if (!signal?.aborted) options.onEvent?.(toEvent(frame) as Event);
    if (frames.some(STATE.mayChange) && !signal?.aborted) options.onStale?.();
  });
}
