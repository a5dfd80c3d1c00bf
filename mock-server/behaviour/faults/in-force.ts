import type { Faults } from "../../../specs/scenario.ts";
import { emitter } from "../../core/async.ts";
import { jsonCopy } from "../../core/json.ts";

export type FaultsInForce = ReturnType<typeof faultsInForce>;

export function faultsInForce() {
  const faults = {
    now: {} as Faults,
    changed: emitter(),
    set(next: Faults = {}): void {
      faults.now = jsonCopy(next);
      faults.changed.emit();
    },
  };
  return faults;
}
