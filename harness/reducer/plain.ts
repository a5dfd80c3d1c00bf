// The plainest value of each kind. A counterexample shrinks toward these, and shows only how it differs from them.
import type { AdapterEmit, SessionSnapshot, SystemNotice, Turn } from "../../specs/conversation/index.ts";

const at = "2026-01-01T00:00:00.000Z";

export function plainTurn(id: string, seq?: number): Turn {
  return { id, role: "user", origin: { kind: "user-input" }, parts: [], ...(seq !== undefined && { seq }) };
}

export function plainNotice(id: string): SystemNotice {
  return { id, kind: "compact", at };
}

export function plainSnapshot(): SessionSnapshot {
  const lists = { tools: [], mcpServers: [], plugins: [], skills: [], slashCommands: [], agents: [] };
  return { sessionId: "s1", ...lists, updatedAt: at };
}

export type Kind = AdapterEmit["kind"];
export type Fields = Record<string, unknown>;

/** The required fields of each kind, but for its id. */
export const PLAIN: Record<Kind, Fields> = {
  turn: { role: "user", origin: { kind: "user-input" }, parts: [] },
  notice: { kind: "compact", at },
  snapshot: plainSnapshot(),
  result: { subtype: "success" },
  preview: { parentToolUseId: null, blocks: [{ index: 0, kind: "text", text: "x" }] },
};

/** The turn of a turn event, the notice of a notice event, and so on. */
export function payloadOf(event: AdapterEmit): Fields {
  return Reflect.get(event, event.kind);
}
