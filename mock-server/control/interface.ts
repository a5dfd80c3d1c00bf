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
  MockCall,
  MockStatus,
  PendingQuestion,
  RestartOptions,
  StartOptions,
  StopOptions,
} from "../../specs/control.ts";
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import type { GuiStateSnapshot } from "../../specs/protocol/contract.ts";
import type { Disruption, Faults } from "../../specs/scenario.ts";
import type { AnyTools, PatchOf, SomeOf, Whole } from "../../specs/typing.ts";
import type { ScenarioSource } from "../scenario/load.ts";

/** The kind of entry that a filter can match. */
type EntryFor<Filter> = Filter extends { kind: "event" } | { name: string }
  ? EventEntry
  : Filter extends { kind: "exchange" } | { path: string } | { method: string }
    ? ExchangeEntry
    : JournalEntry;

/** A call of any of these tools, which narrows by its `name`. */
type CallOf<Tools, Name extends keyof Tools> = Name extends unknown
  ? Omit<MockCall, "name" | "args"> & { name: Name; args: Tools[Name] }
  : never;

/** Steers a running mock. The control API offers the same over HTTP. `Tools` maps each name to its arguments. */
export interface Controls<State = GuiStateSnapshot, Tools = AnyTools> {
  status(): MockStatus;
  /** A copy of what `GET /state` answers. */
  state(): Whole<State>;
  /** Sets the keys that are given, and sends their events. */
  setState(patch: PatchOf<State>): void;
  /** Sets `next` only if each key of `expected` still has that value, and tells whether it did. */
  swapState(swap: { expected: PatchOf<State>; next: PatchOf<State> }): boolean;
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
  /** Resolves when a call or a reply waits at that hold. It rejects after `timeoutMs`, 5,000 by default. */
  reached(name: string, timeoutMs?: number): Promise<void>;
  /** Lets go all that wait at that hold or, if none does, the next to come. */
  release(name: string): void;
  /** Switches to a built-in scenario, a file or a definition. Of the streams, only the conversation's end. */
  useScenario(scenario: ScenarioSource<State, Tools>): Promise<void>;
  /** Lays part of a scenario over the one that plays, until `reset`. The state and the streams go on. */
  use(part: ScenarioSource<State, Tools>): Promise<void>;
  /** Starts the scenario afresh, and clears the journal and the calls. A sidecar that is down comes back. */
  reset(): Promise<void>;
  /** Takes the sidecar down, gracefully unless it is to crash. */
  stop(options?: StopOptions): Promise<void>;
  /** Starts a new sidecar, unless one is running. The faults stay in force. */
  start(options?: StartOptions): Promise<void>;
  /** `stop` and `start` in one. */
  restart(options?: RestartOptions): Promise<void>;
  /** Replaces all faults: `{}` turns them off. */
  setFaults(faults: Faults): Promise<void>;
  /** Changes some faults, and leaves the others as they are. */
  changeFaults(change: FaultChange): Promise<void>;
  disrupt(disruption: Disruption): Promise<void>;
  journal<const Filter extends JournalFilter>(filter?: Filter): EntryFor<Filter>[];
  /** The first entry that matches, past or future. It rejects after `timeoutMs`, 5,000 by default. */
  waitFor<const Filter extends JournalFilter>(filter: Filter, timeoutMs?: number): Promise<EntryFor<Filter>>;
  /** The calls so far, oldest first: of one tool, or of all. */
  calls<Name extends keyof Tools & string>(name?: Name): CallOf<Tools, Name>[];
  /** The first call whose arguments hold at least `args`, past or future. It does not wait for the call's end. */
  waitForCall<Name extends keyof Tools & string>(
    name: Name,
    args?: SomeOf<Tools[Name]>,
    timeoutMs?: number,
  ): Promise<CallOf<Tools, Name>>;
  /** Clears the calls too. What is still running stays. */
  clearJournal(): void;
  /** Moves a manual clock on, and resolves when all that fell due has happened. */
  advance(ms: number): Promise<void>;
}
