import type { StatePatch } from "../../specs/control.ts";
import { UserError } from "../../specs/user-error.ts";
import { type Watch, waitFor } from "../core/async.ts";
import { type ManualClock, systemClock } from "../core/clock.ts";
import { jsonCopy } from "../core/json.ts";
import { Refusal } from "../core/refusal.ts";
import { equals } from "../scenario/match.ts";
import { checked, checkedChange, checkedFaults } from "./inputs.ts";
import type { Controls } from "./interface.ts";
import type { Lifecycle } from "./lifecycle.ts";

const DEFAULT_WAIT_MS = 5000;

export function createControls(mock: Lifecycle): Controls {
  const { journal, statusChanged, clock, session, served } = mock;
  const { approvals, questions } = mock.operator;

  /** The time-out is in real time. */
  function within<T>(what: string, watch: Watch<T>, timeoutMs = DEFAULT_WAIT_MS): Promise<T> {
    return waitFor<T>((found, fail) => {
      const late = () => fail(new Refusal("timeout", `No ${what} came within ${timeoutMs} ms`, 408));
      const stops = [watch(found, fail), systemClock.after(timeoutMs, late)];
      return () => stops.map((stop) => stop());
    }, mock.closed);
  }

  const oldest =
    <Prompt>(pending: () => Prompt[]): Watch<Prompt> =>
    (found) => {
      const look = () => pending().slice(0, 1).forEach(found);
      look();
      return statusChanged.on(look);
    };

  const setState = (patch: StatePatch) => session().player.project().setState(checked("state", patch));

  return {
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
    nextApproval: (timeoutMs) => within("approval", oldest(approvals.pending), timeoutMs),
    decide: (id, decision) => approvals.settle(id, checked("decision", decision)),
    nextQuestion: (timeoutMs) => within("question", oldest(questions.pending), timeoutMs),
    answer(id, answers) {
      const asked = questions.find(id).questions.length;
      if (checked("answers", answers).length !== asked)
        throw new UserError(`answers must have one item for each question: ${asked}`);
      questions.settle(id, answers);
    },
    useScenario: mock.useScenario,
    reset: () =>
      mock
        .reset()
        .then(journal.reset)
        .then(() => statusChanged.emit()),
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
    async waitFor(filter, timeoutMs) {
      const what = `journal entry that matches ${JSON.stringify(checked("filter", filter))}`;
      return within(what, journal.firstMatch(filter), timeoutMs && checked("duration", timeoutMs)) as never;
    },
    clearJournal() {
      journal.clear();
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
