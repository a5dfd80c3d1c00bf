import type { LiveState } from "../specs/conversation/live.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { ToolView } from "../specs/protocol/wire.ts";
import type { CallsOptions, RunningCall } from "./calls.ts";
import type { ConversationOptions } from "./conversation.ts";
import type { UclError } from "./error.ts";
import { keepIdentity } from "./identity.ts";
import type { StreamStatus } from "./reconnect.ts";
import type { StateOptions, ToolsOptions } from "./state.ts";
import { inScope } from "./waiting.ts";

export interface Snapshot<State = GuiStateSnapshot, Progress = unknown> {
  /** While it is not `open`, the other fields keep their last values. `failed` is final. */
  status: "connecting" | "open" | "retrying" | "failed";
  /** Why the status is `retrying` or `failed`. */
  error: UclError | undefined;
  /** `undefined` until it has been read. */
  state: State | undefined;
  tools: ToolView[];
  calls: RunningCall<Progress>[];
  /** `undefined` until it has been read, and for a sidecar that has none. */
  conversation: LiveState | undefined;
}

export interface Store<State = GuiStateSnapshot, Progress = unknown> {
  /** Calls the listener after each change. It returns the function that unsubscribes. */
  subscribe: (listener: () => void) => () => void;
  /** The same object until something changes. */
  getSnapshot: () => Snapshot<State, Progress>;
}

/** What a store needs of a client. */
interface Source<State, Progress> {
  followState(options: StateOptions<State>): Promise<void>;
  followTools(options: ToolsOptions): Promise<void>;
  followCalls(options: CallsOptions<Progress>): Promise<void>;
  followConversation(options: ConversationOptions): Promise<void>;
}

/** Connects with its first subscriber, and closes after its last. */
export function createStore<State, Progress>(client: Source<State, Progress>): Store<State, Progress> {
  type Current = Snapshot<State, Progress>;
  const subscriptions = new Set<{ listener: () => void }>();
  let connection: AbortController | undefined;
  let snapshot: Current = {
    status: "connecting",
    error: undefined,
    state: undefined,
    tools: [],
    calls: [],
    conversation: undefined,
  };

  function update(changes: Partial<Current>) {
    const { error, ...before } = snapshot;
    const { error: nextError, ...next } = { ...snapshot, ...changes };
    const data = keepIdentity(before, next);
    const isSameError = error?.code === nextError?.code && error?.message === nextError?.message;
    if (data === before && isSameError) return;
    snapshot = { ...data, error: isSameError ? error : nextError };
    // A listener that throws is reported like any uncaught error, and stops neither the others nor the store.
    for (const one of subscriptions) queueMicrotask(() => subscriptions.has(one) && one.listener());
  }

  function closeIfUnused() {
    if (subscriptions.size > 0) return;
    connection?.abort();
    connection = undefined;
    update({ status: "connecting", error: undefined, calls: [] });
  }

  return {
    getSnapshot: () => snapshot,
    subscribe(listener) {
      const subscription = { listener };
      subscriptions.add(subscription);
      if (!connection) {
        connection = new AbortController();
        followAll(client, connection.signal, update).catch((error) => update({ status: "failed", error }));
      }
      return () => {
        subscriptions.delete(subscription);
        // React's strict mode unsubscribes and subscribes again at once.
        queueMicrotask(closeIfUnused);
      };
    },
  };
}

function followAll<State, Progress>(
  client: Source<State, Progress>,
  connection: AbortSignal,
  update: (changes: Partial<Snapshot<State, Progress>>) => void,
): Promise<unknown> {
  return inScope(connection, (signal) => {
    const statuses: Record<"state" | "tools", StreamStatus | undefined> = { state: undefined, tools: undefined };
    let followsConversation = false;

    const onStatusOf = (part: keyof typeof statuses) => (status: StreamStatus) => {
      statuses[part] = status;
      const all = Object.values(statuses);
      const retrying = all.find((one) => one?.state === "retrying");
      if (retrying) update({ status: "retrying", error: retrying.error });
      else if (all.every(Boolean)) update({ status: "open", error: undefined });
    };

    /** It is asked for on each connection, since a proxy or a discovery file may now lead to another sidecar. */
    async function followConversation({ state }: StreamStatus) {
      if (state !== "open" || followsConversation) return;
      followsConversation = true;
      await client
        .followConversation({ signal, onChange: (conversation) => update({ conversation }) })
        .catch(() => update({ conversation: undefined }));
      followsConversation = false;
    }

    return Promise.all([
      client.followState({ signal, onStatus: onStatusOf("state"), onState: (state) => update({ state }) }),
      client.followTools({ signal, onStatus: onStatusOf("tools"), onTools: (tools) => update({ tools }) }),
      client.followCalls({ signal, onStatus: followConversation, onCalls: (calls) => update({ calls }) }),
    ]);
  });
}
