// Turns that arrive twice, or out of order. Neither changes what a correct reducer folds them to.
import type { AdapterEmit } from "../../../specs/conversation/contract.ts";
import type { Core } from "../../core/index.ts";
import type { Behaviour } from "../behaviour.ts";
import type { FaultsInForce } from "./in-force.ts";

/** How long a late turn waits for another one to overtake it. */
const LONGEST_HOLD_MS = 1000;

export function turnFaults(faults: FaultsInForce, { settings: { clock }, shutdown }: Core): Behaviour {
  return {
    output(output) {
      /** Every version of one turn, so that its upserts keep their order. */
      let held: { id: string; versions: AdapterEmit[]; callOff(): void } | undefined;

      function send(emit: AdapterEmit): void {
        output.emit(emit);
        if (emit.kind === "turn" && faults.now.duplicateTurns) output.emit(emit);
      }

      function take(): AdapterEmit[] {
        const versions = held?.versions ?? [];
        held?.callOff();
        held = undefined;
        return versions;
      }
      const release = () => take().forEach(send);
      shutdown.begun.on(release);

      return {
        ...output,
        emit(emit) {
          if (emit.kind === "result") release();
          if (emit.kind !== "turn") return send(emit);
          if (!held && faults.now.lateTurns) {
            held = { id: emit.turn.id, versions: [], callOff: clock.after(LONGEST_HOLD_MS, release) };
          }
          if (held?.id === emit.turn.id) return void held.versions.push(structuredClone(emit));
          send(emit);
          release();
        },
        clearConversation() {
          take();
          output.clearConversation();
        },
      };
    },
  };
}
