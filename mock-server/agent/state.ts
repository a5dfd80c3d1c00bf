// The agent's health and state, on a core. Both are read for each request.

import { isDeepStrictEqual } from "node:util";
import { andThen } from "../core/async.ts";
import type { Core } from "../core/index.ts";
import { STATE_KEYS, type StateKey, subsystemNamed } from "../core/state.ts";
import { asSent } from "./guards.ts";
import type { StartSidecarOptions } from "./options.ts";

export function serveState(core: Core, { sessionId, state, gateway, getHealth }: StartSidecarOptions): void {
  const mode = () => gateway?.mode() ?? null;
  const readOwn = async (key: StateKey) => asSent(await (key === "approvalMode" ? mode() : state?.[key]?.()));

  /** What `conformance-set-state` has laid over the agent's values. */
  const overlay = new Map<StateKey, unknown>();
  core.state.set = (key, value) => {
    overlay.set(key, value);
    // That is how the gate puts a value back, and the agent's changes must show again.
    readOwn(key).then(
      (own) => isDeepStrictEqual(own, overlay.get(key)) && overlay.delete(key),
      () => {},
    );
  };

  async function read(keys: readonly StateKey[]): Promise<object> {
    const entryOf = async (key: StateKey) => [key, overlay.has(key) ? overlay.get(key) : await readOwn(key)];
    return Object.fromEntries(await Promise.all(keys.map(entryOf)));
  }

  const { routes } = core.router;
  routes["GET /health"] = () =>
    andThen(getHealth?.(), (extra) =>
      andThen(mode(), (approvalMode) => ({ approvalMode, ...(extra && asSent(extra)), healthy: true, sessionId })),
    );
  routes["GET /state"] = async () => ({ ...(await read(STATE_KEYS)), sessionId });
  routes["GET /state/:sub"] = (_, { param }) => read([subsystemNamed(`${param}`)]);
}
