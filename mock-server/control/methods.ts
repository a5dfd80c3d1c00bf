import type { StatePatch } from "../../specs/control.ts";
import { UserError } from "../../specs/user-error.ts";
import type { ManualClock } from "../core/clock.ts";
import { jsonCopy } from "../core/json.ts";
import { equals } from "../scenario/match.ts";
import { checked, checkedChange, checkedFaults } from "./inputs.ts";
import type { Controls } from "./interface.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { createWaits, holdNames, listOfHolds } from "./waits.ts";

export function createControls(mock: Lifecycle): Controls {
  const { journal, calls, statusChanged, clock, session, served } = mock;
  const { approvals, questions, holds } = mock.operator;

  const setState = (patch: StatePatch) => session().player.project().setState(checked("state", patch));

  return {
    ...(createWaits(mock) as Pick<Controls, keyof ReturnType<typeof createWaits>>),
    status: mock.status,
    state: () => jsonCopy(session().core.state.snapshot()),
    setState,
    swapState(swap) {
      const { expected, next } = checked("swap", swap);
      const state: StatePatch = session().core.state.snapshot();
      const isAsExpected = Object.entries(expected).every(([key, value]) =>
        equals(jsonCopy(state[key as keyof StatePatch]), value),
      );
      if (isAsExpected) setState(next);
      return isAsExpected;
    },
    pushEvent: (name, payload) => session().player.project().pushEvent(checked("event", { name }).name, payload),
    emit: (emit) => session().player.chat().emit(checked("emit", emit)),
    decide: (id, decision) => approvals.settle(id, checked("decision", decision)),
    answer(id, answers) {
      const asked = questions.find(id).questions.length;
      if (checked("answers", answers).length !== asked)
        throw new UserError(`answers must have one item for each question: ${asked}`);
      questions.settle(id, answers);
    },
    release(name) {
      const names = holdNames(mock);
      if (!names.includes(checked("name", name)))
        throw new UserError(`There is no hold ${name}. ${listOfHolds(names)}`);
      holds.release(name);
    },
    useScenario: mock.useScenario,
    async use(part) {
      await mock.use(part);
      await mock.settled();
    },
    async reset() {
      await mock.reset();
      journal.hideSoFar();
      calls.reset();
    },
    stop: async (options = {}) => mock.stop(checked("stop", options)),
    start: async (options = {}) => mock.start(checked("start", options)),
    restart: async (options = {}) => mock.restart(checked("restart", options)),
    async setFaults(faults) {
      mock.faults.replace(checkedFaults(faults, served()));
      await mock.settled();
    },
    async changeFaults(change) {
      mock.faults.change(checkedChange(change, served()));
      await mock.settled();
    },
    disrupt: async (disruption) => mock.disrupt(checked("disruption", disruption)),
    journal: (filter) => journal.read(checked("filter", filter ?? {})) as never,
    calls: (name) => calls.read(name === undefined ? name : checked("name", name)) as never,
    clearJournal() {
      journal.clear();
      calls.clear();
      statusChanged.emit();
    },
    async advance(ms) {
      if (!("advance" in clock)) throw new UserError("The clock is not manual: start the mock with a manual clock");
      await (clock as ManualClock).advance(checked("duration", ms));
      statusChanged.emit();
    },
  };
}

/** Gives an object the address and the session of the sidecar that runs now, which follow a restart. */
export function withAddress<T>(target: T, { sidecar }: Lifecycle): T & Readonly<ReturnType<typeof sidecar>> {
  for (const field of ["url", "origin", "port", "token", "sessionId"] as const) {
    Object.defineProperty(target, field, { get: () => sidecar()[field], enumerable: true, configurable: true });
  }
  return target as never;
}
