// The plainest value of each kind. A counterexample shrinks toward these, and shows only how it differs from them.
import type { AdapterEmit, SystemNotice, Turn } from "../../specs/conversation/index.ts";

const at = "2026-01-01T00:00:00.000Z";

export function plainTurn(id: string, seq?: number): Turn {
  return { id, role: "user", origin: { kind: "user-input" }, parts: [], ...(seq !== undefined && { seq }) };
}

export function plainNotice(id: string): SystemNotice {
  return { id, kind: "compact", at };
}

export type Kind = AdapterEmit["kind"];
export type Fields = Record<string, unknown>;

/** The required fields of each kind, but for its id. */
export const PLAIN: Record<Kind, Fields> = {
  turn: { role: "user", origin: { kind: "user-input" }, parts: [] },
  notice: { kind: "compact", at },
  snapshot: {
    sessionId: "s1",
    tools: [],
    mcpServers: [],
    plugins: [],
    skills: [],
    slashCommands: [],
    agents: [],
    updatedAt: at,
  },
  result: { subtype: "success" },
  preview: { parentToolUseId: null, blocks: [{ index: 0, kind: "text", text: "x" }] },
};

/** The turn of a turn event, the notice of a notice event, and so on. */
export function payloadOf(event: AdapterEmit): Fields {
  return Reflect.get(event, event.kind);
}
