/// <reference types="vite/client" />
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { UserError } from "../../specs/user-error.ts";
import type { Adapter } from "../control/session.ts";
import { listenerOf } from "../core/api.ts";
import { systemClock } from "../core/clock.ts";
import { addressOf } from "../core/exchange.ts";
import { accept, judge, type Source } from "../scenario/check/accept.ts";
import { noSavedStreams } from "../scenario/check/problems.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import { exchange } from "./fetch.ts";

/** Browsers refuse this port, so a client that was not given the mock's `fetch` reaches nothing. */
const PORT = 9;
const { origin: ORIGIN } = addressOf(PORT, "");
/** How long a stop leaves clients to take their last bytes. */
const GRACE_MS = 500;

// The build turns these into objects, so that no YAML parser ships.
const BUILT_IN = import.meta.glob<ScenarioDefinition>("../../fixtures/scenarios/*.yaml", {
  eager: true,
  import: "default",
});

const INLINE: Source = {
  file: "scenario",
  savedStream: noSavedStreams,
  baseProblem: () => "is not a built-in scenario, and the browser mock reads no files",
};

export function browserAdapter(): Adapter & { fetch: typeof fetch } {
  let answer: ((request: Request, signal?: AbortSignal | null) => Promise<Response>) | undefined;
  return {
    sha256: (text) => bytesToHex(sha256(utf8ToBytes(text))),
    readBuiltIn: async (name) => structuredClone(BUILT_IN[`../../fixtures/scenarios/${name}.yaml`] ?? {}),
    async read(given) {
      if (typeof given === "string") {
        const hint = `Give the scenario as an object, or name one of ${BUILT_IN_SCENARIOS.join(", ")}.`;
        throw new UserError(`${given}: not a built-in scenario, and the browser mock reads no files`, hint);
      }
      return accept(judge(given, INLINE), INLINE);
    },
    async serve(core, wrappers) {
      const [listener, hangUp] = [listenerOf(core, wrappers), new AbortController()];
      answer = (request, signal) => exchange(listener, request, hangUp.signal, signal);
      return {
        port: PORT,
        async close(reason) {
          answer = undefined;
          await core.shutdown.run(reason);
          systemClock.after(GRACE_MS, () => hangUp.abort());
        },
        sever() {
          answer = undefined;
          hangUp.abort();
        },
      };
    },
    async fetch(input, { signal, ...init } = {}) {
      // The signal stays out of the request: under jsdom, the two come from implementations that refuse each other.
      const request = new Request(input instanceof Request ? input : new URL(input, ORIGIN).href, init);
      const { origin } = new URL(request.url);
      if (origin !== ORIGIN) throw new TypeError(`The mock's fetch reaches only ${ORIGIN}, and not ${origin}`);
      if (!answer) throw new TypeError("The mock is not running");
      return answer(request, signal === undefined ? request.signal : signal);
    },
  };
}
