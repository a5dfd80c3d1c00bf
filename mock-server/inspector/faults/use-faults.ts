import { useState } from "preact/hooks";
import { FAULT_KINDS, type Faults, type MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { useAction } from "../ui/use-action.tsx";

type Settings = Faults & { timeline?: boolean };

const OFF = { boolean: false, number: 0, routes: [] };
export const ALL_OFF: Settings = {
  ...Object.fromEntries(Object.entries(FAULT_KINDS).map(([name, { type }]) => [name, OFF[type]])),
  timeline: false,
};

const settingsIn = ({ faults, timeline }: MockStatus) => ({
  ...faults,
  timeline: timeline.on && timeline.steps.length > 0,
});

export const countFaults = (status: MockStatus) => Object.values(settingsIn(status)).filter(Boolean).length;

interface Sent {
  change: Settings;
  /** The status when it was sent. */
  before: MockStatus;
  isAnswered?: boolean;
}

/** The faults in force, with the changes that are still on their way, so that a switch follows the click at once. */
export function useFaults(status: MockStatus) {
  const [sent, setSent] = useState<Sent[]>([]);
  const { run, problem } = useAction();
  // The answer can overtake the status that tells of the change.
  const pending = sent.filter(({ before, isAnswered }) => !isAnswered || before === status);

  async function set(change: Settings) {
    const { timeline, ...faults } = change;
    const one = { change, before: status };
    setSent([...pending, one]);
    const worked = await run(() => command("/api/faults/change", { set: faults, timeline }));
    setSent((all) => all.flatMap((other) => (other !== one ? other : worked ? { ...one, isAnswered: true } : [])));
  }
  const faults: Settings = Object.assign(settingsIn(status), ...pending.map(({ change }) => change));
  return { faults, set, problem };
}
