// The entry `ucl-conformance/sidecar`: the contract's server, with a real agent behind the core.

import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { discoveryPathIn } from "../../io/discovery-file.ts";
import { GUI_DISCOVERY_FILENAME } from "../../specs/protocol/contract.ts";
import type { GuiServerHandle } from "../../specs/protocol/host.ts";
import { messageOf } from "../../specs/user-error.ts";
import { emitter } from "../core/async.ts";
import { systemClock } from "../core/clock.ts";
import { createCore } from "../core/index.ts";
import { createSidecar } from "../node/sidecar.ts";
import { asSent, warningOnFailure } from "./guards.ts";
import { checkOptions, type StartSidecarOptions } from "./options.ts";
import { addRoute, serveState, serveTools } from "./serve.ts";

export type { ToolDefinition, ToolResult } from "../../fixtures/tools/index.ts";
export type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
export type * from "../../specs/protocol/host.ts";
export type { AgentTool, StartSidecarOptions } from "./options.ts";

export interface Sidecar extends GuiServerHandle {
  /** It need not be awaited. The promise resolves when the port is free, and never rejects. */
  close(reason?: string): Promise<void>;
}

const warn = (error: unknown) => process.emitWarning(`While the sidecar closed: ${messageOf(error)}`);

export async function startSidecar(options: StartSidecarOptions): Promise<Sidecar> {
  checkOptions(options);
  const { sessionId, cwd, token = randomUUID(), heartbeatMs, discoveryDir, writeDiscovery = true } = options;
  const core = createCore({ token, sessionId, heartbeatMs, clock: systemClock, newId: randomUUID });
  const { events, router } = core;
  const [closing, closed] = [new AbortController(), emitter<string>()];
  events.retention.bytes = options.eventLogMaxBytes ?? events.retention.bytes;
  events.sizeOf = Buffer.byteLength;
  // The conversation is an extension that the contract does not have.
  for (const route of Object.keys(router.routes)) if (route.includes(" /conversation")) delete router.routes[route];
  serveTools(core, options, closing.signal);
  serveState(core, options);

  const folder = discoveryDir === undefined ? undefined : resolve(cwd, discoveryDir);
  const discoveryPath = folder ? resolve(folder, GUI_DISCOVERY_FILENAME) : discoveryPathIn(cwd);
  const { discovery, ...server } = createSidecar(core, { discoveryPath, originAllowed: () => false });
  let isPublished = false;

  /** It does not ask after the owner of a file that is there: the newest server of a project is the one that counts. */
  async function publish(port: number, isCurrent = () => true): Promise<boolean> {
    if (closing.signal.aborted || !isCurrent()) return false;
    if (folder) mkdirSync(folder, { recursive: true, mode: 0o700 });
    await discovery.publish(discovery.describe(port));
    isPublished = true;
    return true;
  }

  function close(reason: string): Promise<void> {
    if (closing.signal.aborted) return server.close().catch(() => {});
    closing.abort(reason);
    const stopped = server.close(reason).catch(warn);
    // The contract's `close` gives nothing to wait for, so its caller may exit at once.
    core.calls.abortAll("The sidecar is stopping");
    const endStreams = () => core.shutdown.endStreams(reason);
    process.once("exit", endStreams);
    closed.emit(reason);
    return stopped.finally(() => process.off("exit", endStreams));
  }

  const { url, port } = await server.start(options.port, (bound) => publish(bound, () => writeDiscovery));
  return {
    ...{ url, port, address: "127.0.0.1", token, sessionId },
    get discoveryPath() {
      return isPublished ? discoveryPath : undefined;
    },
    publishDiscovery: (isCurrent) => publish(port, isCurrent),
    close: (reason) => close(typeof reason === "string" ? reason : "shutdown"),
    onClose(handler) {
      const guarded = warningOnFailure("An onClose handler", handler);
      if (!closing.signal.aborted) return closed.on(guarded);
      guarded(closing.signal.reason);
      return () => {};
    },
    pushEvent: (name, payload) => events.push(name, asSent(payload)),
    registerRoute: (method, pattern, handler) => addRoute(router.routes, method, pattern, handler),
    sseClientCount: () => events.subscribers.size,
  };
}
