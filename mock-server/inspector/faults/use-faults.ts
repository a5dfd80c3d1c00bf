import { useState } from "preact/hooks";
import { FAULT_KINDS, type Faults } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { useAction } from "../ui/use-action.ts";

const OFF = { boolean: false, number: 0, routes: [] };
export const ALL_OFF: Faults = Object.fromEntries(
  Object.entries(FAULT_KINDS).map(([name, { type }]) => [name, OFF[type]]),
);

export const countFaults = (faults: Faults) => Object.values(faults).filter(Boolean).length;

interface Sent {
  change: Faults;
  /** What was in force when it was sent. */
  before: Faults;
  isAnswered?: boolean;
}

/** The faults in force, with the changes that are still on their way, so that a switch follows the click at once. */
export function useFaults(inForce: Faults) {
  const [sent, setSent] = useState<Sent[]>([]);
  const { run, error } = useAction();
  // The answer can overtake the status that tells of the change.
  const pending = sent.filter(({ before, isAnswered }) => !isAnswered || before === inForce);

  async function set(change: Faults) {
    const one = { change, before: inForce };
    setSent([...pending, one]);
    const worked = await run(() => command("/api/faults/change", { set: change }));
    setSent((all) => all.flatMap((other) => (other !== one ? other : worked ? { ...one, isAnswered: true } : [])));
  }
  const faults: Faults = Object.assign({}, inForce, ...pending.map(({ change }) => change));
  return { faults, set, error };
}
