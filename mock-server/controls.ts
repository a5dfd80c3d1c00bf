import { UserError } from "../specs/user-error.ts";
import { checked } from "./control/inputs.ts";
import type { Controls } from "./control/interface.ts";
import { firstMatch } from "./control/journal.ts";
import { waitUntil } from "./control/wait.ts";
import type { Director } from "./director.ts";
import type { World } from "./world.ts";

export function createControls(director: Director, world: World): Controls {
  const { journal, approvals, questions, signals, clock } = world;

  const oldest = <Prompt>(noun: string, pending: () => Prompt[], timeoutMs?: number) =>
    waitUntil<Prompt>(
      noun,
      (found) => {
        const look = () => pending().slice(0, 1).forEach(found);
        look();
        signals.on("status", look);
        return () => signals.off("status", look);
      },
      timeoutMs,
    );

  function clearJournal(): void {
    journal.clear();
    signals.emit("status");
  }

  return {
    status: () => ({
      ...director.status(),
      faults: structuredClone(world.faults),
      approvals: approvals.pending(),
      questions: questions.pending(),
      clock: { manual: "advance" in clock, now: clock.now() },
      journalClearedAt: journal.clearedAt(),
    }),
    state: () => structuredClone(director.session().sidecar.state.snapshot()),
    setState: (patch) => director.session().stage.project().setState(checked("state", patch)),
    pushEvent: (name, payload) => director.session().sidecar.pushEvent(checked("event", { name }).name, payload),
    emit: (emit) => director.session().stage.chat().emit(checked("emit", emit)),
    nextApproval: (timeoutMs) => oldest("approval", approvals.pending, timeoutMs),
    decide: (id, decision) => approvals.settle(id, checked("decision", decision)),
    nextQuestion: (timeoutMs) => oldest("question", questions.pending, timeoutMs),
    answer(id, answers) {
      const asked = questions.find(id).questions.length;
      if (checked("answers", answers).length !== asked)
        throw new UserError(`answers must have one item for each question: ${asked}`);
      questions.settle(id, answers);
    },
    useScenario: director.useScenario,
    async reset() {
      await director.reset();
      clearJournal();
    },
    restart: async (options = {}) => director.restart(checked("restart", options)),
    async setFaults(faults) {
      world.setFaults(checked("faults", faults));
      await director.settled();
    },
    disrupt: async (disruption) => director.disrupt(checked("disruption", disruption)),
    journal: (filter) => journal.read(checked("filter", filter ?? {})) as never,
    async waitFor(filter, timeoutMs) {
      const what = `journal entry that matches ${JSON.stringify(checked("filter", filter))}`;
      return waitUntil(what, firstMatch(journal, filter), timeoutMs && checked("duration", timeoutMs)) as never;
    },
    clearJournal,
    async advance(ms) {
      if (!("advance" in clock)) throw new UserError("The clock is not manual: start the mock with a manual clock");
      await clock.advance(checked("duration", ms));
      signals.emit("status");
    },
  };
}
