import type { StatePatch } from "../../specs/control.ts";
import { UserError } from "../../specs/user-error.ts";
import type { ManualClock } from "../core/clock.ts";
import { jsonCopy } from "../core/json.ts";
import { equals } from "../scenario/match.ts";
import { checked } from "./inputs.ts";
import type { Controls } from "./interface.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { createWaits } from "./waits.ts";

export function createControls(mock: Lifecycle): Controls {
  const { journal, calls, statusChanged, clock, session } = mock;
  const { approvals, questions } = mock.operator;

  const setState = (patch: StatePatch) => session().player.project().setState(checked("state", patch));

  return {
    ...mock.methods,
    ...createWaits(mock),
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
