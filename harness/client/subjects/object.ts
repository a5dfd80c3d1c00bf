import { messageOf, UserError } from "../../../specs/user-error.ts";
import {
  type Client,
  type Command,
  type Greeting,
  type Launch,
  reachOf,
  type SidecarAddress,
  type Subject,
} from "./subject.ts";

const CLIENTS_AT_ONCE = 24;

/** The driver's protocol as functions. Those that follow go on until the signal of `connect` aborts. */
export interface Connection {
  followEvents?(onEvent: (event: { name: string; data: unknown }) => void): unknown;
  followState?(onState: (state: object) => void): unknown;
  followConversation?(onView: (view: unknown) => void): unknown;
  /** Gives the envelope's `result`, or rejects with an error that has its `code`. The signal cancels the call. */
  call?(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<unknown>;
}

/** A JavaScript client that runs in this process, in place of a driver. */
export interface ClientObject extends Greeting {
  /** Called anew for each check. The signal aborts when the check is over. */
  connect(sidecar: SidecarAddress & { signal: AbortSignal }): Connection | Promise<Connection>;
}

export function objectSubject(object: ClientObject): Subject {
  if (typeof object.connect !== "function")
    throw new UserError(
      "There is no client to test.",
      'Give { exec }, { page }, or an object with "can" and "connect".',
    );
  return { ...reachOf(object), atOnce: CLIENTS_AT_ONCE, start: async (launch) => connected(object, launch) };
}

function connected(object: ClientObject, { url, project, heartbeatMs, signal, report, end }: Launch): Client {
  const connection = Promise.resolve().then(() => object.connect({ url, project, heartbeatMs, signal }));
  const calls = new Map<string, AbortController>();
  // As a driver would print it, so that a later change to the value does not change what was reported.
  const hand = (line: object) => report(JSON.parse(JSON.stringify(line)));

  async function obey(command: Command): Promise<unknown> {
    const client = await connection;
    function method<Name extends keyof Connection>(name: Name) {
      if (!client[name]) throw new Error(`connect() gave no ${name}`);
      return client[name].bind(client) as NonNullable<Connection[Name]>;
    }
    switch (command.do) {
      case "follow-events":
        return method("followEvents")((event) => hand({ event }));
      case "follow-state":
        return method("followState")((state) => hand({ state }));
      case "follow-conversation":
        return method("followConversation")((view) => hand({ view }));
      case "cancel":
        return calls.get(command.ref)?.abort();
      case "call": {
        const { ref, name, args } = command;
        const cancelling = new AbortController();
        calls.set(ref, cancelling);
        return method("call")(name, structuredClone(args), cancelling.signal).then(
          (result = null) => hand({ ref, result }),
          (error) => hand({ ref, error: { code: error?.code, message: messageOf(error) } }),
        );
      }
    }
  }

  const fail = (error: unknown) => end(`The client threw: ${messageOf(error)}`);
  connection.catch(fail);
  return {
    startMs: 0,
    send: (command) => void obey(command).catch(fail),
    evidence: async () => ({}),
    stop: async () => {},
  };
}
