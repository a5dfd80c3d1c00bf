import type {
  Answer,
  Approval,
  Decision,
  EventEntry,
  ExchangeEntry,
  JournalEntry,
  JournalFilter,
  MockStatus,
  PendingQuestion,
  RestartOptions,
} from "../specs/control.ts";
import type { AdapterEmit } from "../specs/conversation/contract.ts";
import type { GuiStateSnapshot } from "../specs/protocol/contract.ts";
import type { Disruption, Faults, StatePatch } from "../specs/scenario.ts";
import { UserError } from "../specs/user-error.ts";
import { checked } from "./control/inputs.ts";
import { firstMatch } from "./control/journal.ts";
import { waitUntil } from "./control/wait.ts";
import type { Director } from "./director.ts";
import type { ScenarioSource } from "./scenario/load.ts";
import type { World } from "./world.ts";

/** The kind of entry that a filter can match. */
type EntryFor<Filter> = Filter extends { kind: "event" } | { name: string }
  ? EventEntry
  : Filter extends { kind: "exchange" } | { path: string } | { method: string }
    ? ExchangeEntry
    : JournalEntry;

/** Steers a running mock. The control API offers the same over HTTP. */
export interface Controls {
  status(): MockStatus;
  /** A copy of what `GET /state` answers. */
  state(): GuiStateSnapshot;
  /** Sets the keys that are given, and sends their events. */
  setState(patch: StatePatch): void;
  pushEvent(name: string, payload?: unknown): void;
  /** Adds one event or preview to the conversation. */
  emit(emit: AdapterEmit): void;
  /** The oldest approval that waits, as soon as there is one. */
  nextApproval(timeoutMs?: number): Promise<Approval>;
  decide(approvalId: string, decision: Decision): void;
  /** The oldest question that waits, as soon as there is one. */
  nextQuestion(timeoutMs?: number): Promise<PendingQuestion>;
  /** Takes one answer for each of its questions. */
  answer(questionId: string, answers: Answer[]): void;
  /** Switches to a built-in scenario, a file or a definition. Streams stay connected. */
  useScenario(scenario: ScenarioSource): Promise<void>;
  /** Starts the scenario afresh, with an empty journal. Streams stay connected. */
  reset(): Promise<void>;
  /** Stops the sidecar gracefully, and starts another. The faults stay in force. */
  restart(options?: RestartOptions): Promise<void>;
  /** Replaces all faults: `{}` turns them off. */
  setFaults(faults: Faults): Promise<void>;
  disrupt(disruption: Disruption): Promise<void>;
  journal<const Filter extends JournalFilter>(filter?: Filter): EntryFor<Filter>[];
  /** The first entry that matches, past or future. It rejects after `timeoutMs`, 5,000 by default. */
  waitFor<const Filter extends JournalFilter>(filter: Filter, timeoutMs?: number): Promise<EntryFor<Filter>>;
  clearJournal(): void;
  /** Moves a manual clock on, and resolves when all that fell due has happened. */
  advance(ms: number): Promise<void>;
}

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
