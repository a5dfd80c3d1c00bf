import { type PartOverrides, type Sidecar, type SidecarOptions, startSidecar } from "../../../mock-server/sidecar.ts";
import type { Turn } from "../../../specs/conversation/contract.ts";
import { pause } from "./fault.ts";

export const HEARTBEAT_MS = 200;

/** The shortest reply that has a preview, an upsert and a result. */
const briefReplies: PartOverrides = {
  routes: (routes, context) => ({
    ...routes,
    "POST /conversation/messages"() {
      const id = context.ids.toolCallId();
      const turn = (role: Turn["role"], text: string) => {
        const parts = [{ type: "text" as const, text }];
        context.conversation.emit({
          kind: "turn",
          turn: { id: id + role, role, origin: { kind: "user-input" }, parts },
        });
      };
      turn("user", "Hello");
      const blocks = [{ index: 0, kind: "text" as const, text: "H" }];
      context.conversation.emit({ kind: "preview", preview: { messageId: id, parentToolUseId: null, blocks } });
      pause(20).then(() => {
        turn("assistant", "Hi");
        turn("assistant", "Hi there");
        context.conversation.emit({ kind: "result", result: { subtype: "success" } });
      });
      return { turnId: id };
    },
  }),
};

/** The mock's base with a variation laid over it. With none, it is correct. */
export function startVariant({ parts = [], ...options }: SidecarOptions = {}): Promise<Sidecar> {
  return startSidecar({ heartbeatMs: HEARTBEAT_MS, ...options, parts: [briefReplies, parts].flat() });
}
