// The mock's control API. It listens on a port of its own, takes the token in the same three ways as a sidecar, and
// answers in the same envelopes. Its port and token outlive a restart of the sidecar.
import type { AdapterEmit } from "./conversation/contract.ts";
import type { GuiStateSnapshot } from "./protocol/contract.ts";
import type { Disruption, Faults, RouteFault, Scenario, StatePatch, TimelineStep } from "./scenario.ts";

export type { Disruption, Faults, RouteFault, StatePatch } from "./scenario.ts";

/** Each route's body and result, by method and path. */
export interface ControlRoutes {
  "GET /api/status": { result: MockStatus };
  /** Takes a `JournalFilter` as its query. */
  "GET /api/journal": { result: JournalEntry[] };
  /** The first match, past or future. None in time is 408 `timeout`. */
  "POST /api/journal/wait": { body: JournalFilter & { timeoutMs?: number }; result: JournalEntry };
  /** Streams and requests that are still running stay. */
  "POST /api/journal/clear": { result: MockStatus };
  /** Takes a tool's `name` as its query. */
  "GET /api/calls": { result: MockCall[] };
  /** The first call that matches, past or future. None in time is 408 `timeout`. */
  "POST /api/calls/wait": { body: { name: string; args?: MockCall["args"]; timeoutMs?: number }; result: MockCall };
  /** Answers when something waits at that hold. Nothing in time is 408 `timeout`. */
  "POST /api/holds/reached": { body: { name: string; timeoutMs?: number }; result: MockStatus };
  "POST /api/holds/release": { body: { name: string }; result: MockStatus };
  "POST /api/events": { body: { name: string; payload?: unknown }; result: MockStatus };
  /** Sets the keys that are given, and sends their events. */
  "POST /api/state": { body: StatePatch; result: MockStatus };
  /** Sets `next` only if each key of `expected` still has that value. It answers with the state as it is afterwards. */
  "POST /api/state/swap": { body: StateSwap; result: { swapped: boolean; state: GuiStateSnapshot } };
  /** Adds one event or preview to the conversation. */
  "POST /api/conversation": { body: AdapterEmit; result: MockStatus };
  "POST /api/approvals/:id": { body: Decision; result: MockStatus };
  /** One answer for each of its questions: a string, or a list of them for `multiSelect`. */
  "POST /api/questions/:id": { body: { answers: Answer[] }; result: MockStatus };
  /** A name from `MockStatus.scenarios`, or a whole scenario. */
  "POST /api/scenario": { body: { name: string } | { scenario: Scenario }; result: MockStatus };
  /** Lays part of a scenario over the one that plays. */
  "POST /api/use": { body: { scenario: Scenario }; result: MockStatus };
  /** Starts the scenario afresh, and clears the journal and the log of events. Of the streams, only the conversation's end. */
  "POST /api/reset": { result: MockStatus };
  "POST /api/stop": { body: StopOptions; result: MockStatus };
  "POST /api/start": { body: StartOptions; result: MockStatus };
  "POST /api/restart": { body: RestartOptions; result: MockStatus };
  "GET /api/faults": { result: { faults: Faults; kinds: typeof FAULT_KINDS; disruptions: typeof DISRUPTIONS } };
  /** Replaces all faults: `{}` turns them off. */
  "POST /api/faults": { body: Faults; result: MockStatus };
  /** Changes some faults, and leaves the others as they are. */
  "POST /api/faults/change": { body: FaultChange; result: MockStatus };
  "POST /api/disrupt": { body: { disruption: Disruption }; result: MockStatus };
  /** Moves a manual clock on. */
  "POST /api/clock": { body: { advanceMs: number }; result: MockStatus };
}

/** An SSE stream of `FeedEvents`. It replays the journal, after `Last-Event-ID` if given, and then sends the status. */
export const FEED_PATH = "/api/feed";

/** The sidecar's routes on the control port, as in `/sidecar/tools`. They follow restarts, and take either token. */
export const SIDECAR_PREFIX = "/sidecar";

/** The data of the feed's events, by name. */
export interface FeedEvents {
  /** Sent again, with the same `id` field, when an exchange that was in flight gains its body or ends. */
  exchange: ExchangeEntry;
  event: EventEntry;
  /** Sent whenever any of it changes. */
  status: MockStatus;
}

export interface MockStatus {
  /** As it is now. `url` carries the token. */
  sidecar: { url: string; origin: string; port: number; token: string; sessionId: string };
  /** Why no sidecar is running: it was stopped, it crashed, or it could not start. */
  down?: string;
  /** Rises with each reset, switch of scenario and start: the state and the conversation may then have begun anew. */
  epoch: number;
  restarts: number;
  like: "pi" | null;
  /** `error` is why the last edit of its file was not loaded. */
  scenario: { name: string; description?: string; error?: string };
  /** The names that `POST /api/scenario` takes. */
  scenarios: string[];
  faults: Faults;
  /** The steps of the scenario's timeline that are yet to set faults or disrupt, and whether they may. */
  timeline: { on: boolean; steps: FaultStep[] };
  approvals: Approval[];
  questions: PendingQuestion[];
  holds: Hold[];
  clock: { manual: boolean; now: number };
  /** Journal entries with an id up to this one have been cleared. */
  journalClearedAt: number;
  /** The ids among those that were spared, because they were still running. */
  journalKept: number[];
}

export interface StateSwap {
  expected: StatePatch;
  next: StatePatch;
}

export interface FaultChange {
  /** `false`, `0` or `[]` turns a fault off. */
  set?: Faults;
  addError?: RouteFault;
  /** Removes a route error that is the same: one with these `times` if there is one, since they may have run down. */
  removeError?: RouteFault;
  /** Its index in `errors`, which decides between equals. By default the first goes. */
  removeAt?: number;
  /** `false` keeps the scenario's timeline from setting faults and disrupting. All else that it does goes on. */
  timeline?: boolean;
}

export type FaultStep = Pick<TimelineStep, "atMs" | "everyMs" | "times" | "faults" | "disrupt">;

/** A call that waits to be allowed or denied. It is also the data of `permission.request`. */
export interface Approval {
  id: string;
  tool: string;
  args: unknown;
  /** Epoch milliseconds on the mock's clock, as is every `at`. */
  at: number;
}

export interface Decision {
  allow: boolean;
  /** The `error` of a denial. */
  reason?: string;
}

export interface Question {
  question: string;
  header?: string;
  options?: { label: string; description?: string }[];
  multiSelect?: boolean;
}

export type Answer = string | string[];

/** A call of `ask-user-question` that waits for its answers. */
export interface PendingQuestion {
  id: string;
  questions: Question[];
  at: number;
}

/** A call or a reply that waits to be released. */
export interface Hold {
  id: string;
  name: string;
  at: number;
}

/** A request for a tool that had the token. */
export interface MockCall {
  name: string;
  args: { [name: string]: unknown };
  /** Empty for a refused call that brought none. */
  invokeId: string;
  at: number;
  /** Absent while it runs. A `refusal` was never let in, and `cancel` also stands for a hang-up or a stop. */
  ending?: "result" | "error" | "denial" | "refusal" | "cancel" | "timeout";
  /** What it was answered with, unless that was a result. */
  error?: { code: string; message: string };
}

export interface StopOptions {
  /** Breaks every connection, sends nothing and leaves the discovery file. */
  crash?: boolean;
}

export interface RestartOptions extends StopOptions, StartOptions {}

export interface StartOptions {
  /** Comes back on the same port with the same token. The session and the event ids are new all the same. */
  keepAddress?: boolean;
  /** Comes back on the same port with a new token, as pi does for a new session. */
  keepPort?: boolean;
  /** Comes back with the state and the conversation as they were. */
  keepState?: boolean;
}

export type JournalEntry = ExchangeEntry | EventEntry;

/** A body as its JSON value, or else as text. The token is hidden. */
export interface JournalBody {
  body?: unknown;
  /** The body was long: this is the text of its start. */
  truncated?: true;
}

/** A request to the sidecar, and its reply. */
export interface ExchangeEntry {
  kind: "exchange";
  /** Rises across both kinds of entry. */
  id: number;
  at: number;
  method: string;
  /** Without the query. */
  path: string;
  /** With the query. */
  url: string;
  /** `streaming` is an open SSE stream. `dropped` is a connection that ended with no reply, or a stream that was cut. */
  state: "pending" | "streaming" | "done" | "dropped";
  request: { headers: Record<string, string> } & JournalBody;
  response?: { status: number; headers: Record<string, string> } & JournalBody;
  durationMs?: number;
}

/** An event that the sidecar published. Previews are left out. */
export interface EventEntry extends JournalBody {
  kind: "event";
  id: number;
  at: number;
  stream: "events" | "conversation";
  name: string;
  /** Its id on that stream. */
  eventId: number;
}

/** An entry matches when every field that is given does. */
export interface JournalFilter {
  kind?: JournalEntry["kind"];
  /** Only entries with a greater id. */
  after?: number;
  method?: string;
  /** An exchange's path. `*` stands for any text, here and in `name`. */
  path?: string;
  state?: ExchangeEntry["state"];
  status?: number;
  /** An event's name. */
  name?: string;
}

export interface FaultKind {
  label: string;
  description: string;
  /** `routes` is a list of `RouteFault`. */
  type: "boolean" | "number" | "routes";
}

/** The faults that stay on until they are turned off. */
export const FAULT_KINDS: Record<keyof Faults, FaultKind> = {
  latencyMs: { type: "number", label: "Latency", description: "Every request waits this many milliseconds." },
  errors: { type: "routes", label: "Route errors", description: "The next requests to a route fail, wait or drop." },
  noSession: { type: "boolean", label: "No session", description: "Calls and state answer 503 no_context." },
  dropStreamsAfter: { type: "number", label: "Drop streams", description: "Each stream drops after this many events." },
  dropMidEvent: { type: "boolean", label: "Drop mid-event", description: "Those drops cut the next event in half." },
  silentStreams: { type: "boolean", label: "Silent streams", description: "Streams stay open and carry nothing." },
  splitCharacters: { type: "boolean", label: "Split characters", description: "Bytes are split inside characters." },
  crlf: { type: "boolean", label: "CRLF", description: "Lines of a stream end in CRLF." },
  multilineData: { type: "boolean", label: "Multi-line data", description: "Each event has several data lines." },
  staleDiscovery: { type: "boolean", label: "Stale discovery", description: "gui.json names a sidecar that is gone." },
  duplicateTurns: { type: "boolean", label: "Duplicate turns", description: "Every turn is sent twice." },
  lateTurns: { type: "boolean", label: "Late turns", description: "Every other turn arrives after the next one." },
};

/** The faults that happen once. */
export const DISRUPTIONS: Record<Disruption, Omit<FaultKind, "type">> = {
  "drop-streams": { label: "Drop streams", description: "Drops every open stream." },
  "cut-streams": { label: "Cut streams", description: "Drops every open stream in the middle of an event." },
  "evict-events": { label: "Evict events", description: "Drops the streams, and leaves their cursors behind the log." },
  "drop-calls": { label: "Drop calls", description: "Breaks the connection of each running call. The call goes on." },
  restart: { label: "Restart", description: "Restarts the sidecar with a new port, token and ids." },
};
