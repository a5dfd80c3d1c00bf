// Turns that arrive twice, or out of order. Neither changes what a correct reducer folds them to.
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { PartOverrides } from "../sidecar.ts";
import type { World } from "../world.ts";

/** How long a late turn waits for another one to overtake it. */
const LONGEST_HOLD_MS = 1000;

export function turnFaultParts(world: World): PartOverrides {
  return {
    conversation(conversation) {
      /** Every version of one turn, so that its upserts keep their order. */
      let held: { id: string; versions: AdapterEmit[]; callOff(): void } | undefined;

      function send(emit: AdapterEmit): void {
        conversation.emit(emit);
        if (emit.kind === "turn" && world.faults.duplicateTurns) conversation.emit(emit);
      }

      function take(): AdapterEmit[] {
        const versions = held?.versions ?? [];
        held?.callOff();
        held = undefined;
        return versions;
      }
      const release = () => take().forEach(send);

      return {
        ...conversation,
        emit(emit) {
          if (emit.kind === "result") release();
          if (emit.kind !== "turn") return send(emit);
          if (!held && world.faults.lateTurns) {
            held = { id: emit.turn.id, versions: [], callOff: world.clock.after(LONGEST_HOLD_MS, release) };
          }
          if (held?.id === emit.turn.id) return void held.versions.push(structuredClone(emit));
          send(emit);
          release();
        },
        clear() {
          take();
          conversation.clear();
        },
      };
    },
  };
}
