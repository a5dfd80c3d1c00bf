import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { UserError } from "../../specs/user-error.ts";
import type { MockOptions } from "../control/options.ts";
import type { Adapter } from "../control/session.ts";
import { isLoopback } from "../core/access.ts";
import type { Wrapper } from "../core/api.ts";
import type { ScenarioDefinition } from "../scenario/define.ts";
import type { OnFile } from "../scenario/load.ts";
import { packageFile } from "./package-file.ts";
import { allowing } from "./server.ts";
import { createSidecar } from "./sidecar.ts";

// The parsers take long to load, and the default project needs none of them.
const accept = async (given: string | ScenarioDefinition, onFile?: OnFile) =>
  (await import("./scenario-file.ts")).acceptScenario(given, onFile);

export function nodeAdapter({ cwd, like, corsOrigins }: MockOptions, controlOrigin: () => string): Adapter {
  const originAllowed = like === "pi" ? () => false : allowing(corsOrigins);
  return {
    nameOf: basename,
    sha256: (text) => createHash("sha256").update(text).digest("hex"),
    readBuiltIn: (name) => accept(packageFile(`fixtures/scenarios/${name}.yaml`)),
    async read(source, onFile) {
      if (typeof source === "string") onFile?.(resolve(source));
      if (typeof source !== "string" || existsSync(source)) return accept(source, onFile);
      throw new UserError(`${source}: no such file`, `The built-in scenarios are ${BUILT_IN_SCENARIOS.join(", ")}.`);
    },
    async serve(core, behaviours, { port, faults }) {
      const wrappers = [...behaviours, signpost(controlOrigin)];
      const isStale = () => faults.now.staleDiscovery === true;
      const { start, publish, close, sever } = createSidecar(core, { cwd, wrappers, originAllowed, isStale });
      return { port: (await start(port)).port, applyFaults: publish, close, sever };
    },
  };
}

/** Tells a person who opens the sidecar's own address where the inspector is. The refusal stays a refusal. */
function signpost(controlOrigin: () => string): Wrapper {
  return {
    wire(wire, { path, method, headers }) {
      if (path !== "/" || method !== "GET" || !isLoopback(`${headers.host}`)) return wire;
      return {
        ...wire,
        send(reply) {
          const envelope = JSON.parse(`${reply.body}`);
          const error = `${envelope.error}. This is the mock's sidecar. Its inspector is at ${controlOrigin()}/`;
          wire.send({ ...reply, body: JSON.stringify({ ...envelope, error }) });
        },
      };
    },
  };
}
