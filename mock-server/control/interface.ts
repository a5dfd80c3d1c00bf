// Apart from its implementation, so that the published types need none of the server's.
import type {
  Answer,
  Approval,
  Decision,
  EventEntry,
  ExchangeEntry,
  FaultChange,
  JournalEntry,
  JournalFilter,
  MockStatus,
  PendingQuestion,
  RestartOptions,
  StateSwap,
} from "../../specs/control.ts";
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { Disruption, Faults, StatePatch } from "../../specs/scenario.ts";
import type { ScenarioSource } from "../scenario/load.ts";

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
  /** Sets `next` only if each key of `expected` still has that value, and tells whether it did. */
  swapState(swap: StateSwap): boolean;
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
  /** Switches to a built-in scenario, a file or a definition. Of the streams, only the conversation's end. */
  useScenario(scenario: ScenarioSource): Promise<void>;
  /** The same for the current scenario, and clears the journal. */
  reset(): Promise<void>;
  /** Stops the sidecar gracefully, and starts another. The faults stay in force. */
  restart(options?: RestartOptions): Promise<void>;
  /** Replaces all faults: `{}` turns them off. */
  setFaults(faults: Faults): Promise<void>;
  /** Changes some faults, and leaves the others as they are. */
  changeFaults(change: FaultChange): Promise<void>;
  disrupt(disruption: Disruption): Promise<void>;
  journal<const Filter extends JournalFilter>(filter?: Filter): EntryFor<Filter>[];
  /** The first entry that matches, past or future. It rejects after `timeoutMs`, 5,000 by default. */
  waitFor<const Filter extends JournalFilter>(filter: Filter, timeoutMs?: number): Promise<EntryFor<Filter>>;
  /** Streams and requests that are still running stay. */
  clearJournal(): void;
  /** Moves a manual clock on, and resolves when all that fell due has happened. */
  advance(ms: number): Promise<void>;
}
