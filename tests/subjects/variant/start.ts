// A variant is the mock's core on a port, with some of its methods changed from outside. With no change it is correct.

import { randomUUID } from "node:crypto";
import type { ToolDefinition } from "../../../fixtures/tools/index.ts";
import { newToken } from "../../../mock-server/control/ids.ts";
import { type Core, createCore } from "../../../mock-server/core/index.ts";
import { Refusal } from "../../../mock-server/core/refusal.ts";
import { createSidecar } from "../../../mock-server/node/sidecar.ts";
import type { Turn } from "../../../specs/conversation/contract.ts";
import { later, world } from "../world.ts";

export const HEARTBEAT_MS = 200;

export type Parts = Core & Pick<ReturnType<typeof createSidecar>, "server" | "discovery">;

type Members = { [Part in keyof Parts]: `${Part}.${keyof Parts[Part] & string}` }[keyof Parts];
type At<Path> = Path extends `${infer Part extends keyof Parts}.${infer Name}`
  ? Parts[Part][Name & keyof Parts[Part]]
  : never;

/**
 * `"calls.release": (usual, parts) => ...` gives one member anew, and `calls: (usual, parts) => ({ ... })` several.
 * `prepare` runs when all is in place, before any client can come.
 */
export type Changes = { [Path in Members]?: (usual: At<Path>, parts: Parts) => At<Path> } & {
  [Part in keyof Parts]?: (usual: Parts[Part], parts: Parts) => Partial<Parts[Part]>;
} & { prepare?(parts: Parts): unknown };

export interface VariantOptions {
  /** In a list, each wraps the ones before it. */
  parts?: Changes | Changes[];
  port?: number;
  token?: string;
  cwd?: string;
  heartbeatMs?: number;
  maxConcurrent?: number;
  /** Beside the fixture tools. */
  tools?: ToolDefinition[];
  fixtures?: boolean;
}

export async function startVariant(options: VariantOptions = {}) {
  const { token = newToken(), heartbeatMs = HEARTBEAT_MS, cwd } = options;
  const { clock } = world;
  const core = createCore({
    token,
    heartbeatMs,
    sessionId: randomUUID(),
    clock,
    heartbeatClock: clock,
    newId: randomUUID,
  });
  core.tools.register(options);
  core.calls.limit = options.maxConcurrent ?? core.calls.limit;
  core.router.routes["POST /conversation/messages"] = ({ text }) => replyBriefly(core, text);
  const { server, discovery, start, close } = createSidecar(core, { cwd });
  world.host(server.http);
  const parts = { ...core, server, discovery };
  const layers = [options.parts ?? []].flat();
  for (const { prepare: _, ...changes } of layers) apply(changes, parts);
  for (const { prepare } of layers.toReversed()) prepare?.(parts);
  return { ...parts, ...(await start(options.port)), discoveryPath: discovery.path, close };
}

/** Parts look a method up each time they use it, so a change takes effect everywhere. */
function apply(changes: object, parts: Parts): void {
  for (const [path, change] of Object.entries(changes)) {
    const [name = "", member] = path.split(".");
    const part = Reflect.get(parts, name);
    if (!part || (member && !(member in part))) throw new Error(`The sidecar has no part named ${path}`);
    Object.assign(part, member ? { [member]: change(part[member], parts) } : change({ ...part }, parts));
  }
}

/** The shortest reply that has a preview, an upsert and a result. */
function replyBriefly({ conversation }: Core, said: unknown) {
  if (typeof said !== "string" || said.trim() === "") throw new Refusal("bad_request", "There is no text");
  const id = randomUUID();
  const turn = (role: Turn["role"], text: string) => {
    const parts = [{ type: "text" as const, text }];
    conversation.emit({ kind: "turn", turn: { id: id + role, role, origin: { kind: "user-input" }, parts } });
  };
  turn("user", said);
  const blocks = [{ index: 0, kind: "text" as const, text: "H" }];
  conversation.emit({ kind: "preview", preview: { messageId: id, parentToolUseId: null, blocks } });
  later(20, () => {
    turn("assistant", "Hi");
    turn("assistant", "Hi there");
    conversation.emit({ kind: "result", result: { subtype: "success" } });
  });
  return { turnId: `${id}user` };
}
