// What a suite tells the runner. The runner knows nothing else of sidecars, clients, reducers or files.
import type { CheckResult, Profile, Progress, Subject } from "../../specs/report.ts";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import type { Attempt } from "./attempt.ts";
import type { Outcome, Violation } from "./outcomes.ts";
import type { CommandLine } from "./repeat.ts";
import type { Secrets } from "./secrets.ts";
import type { Filter } from "./selection.ts";

/** The options that every suite takes. */
export interface RunOptions extends Filter {
  /** Whether warnings fail the run. */
  strict?: boolean;
  seed?: number;
  /** How many times the checks run. One failure fails. */
  repeat?: number;
  onProgress?(progress: Progress): void;
  /** Aborting it ends the run, cleans up, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The words that run the CLI, for the commands that repeat a failure. */
  command?: readonly string[];
}

export interface Suite {
  requirements: readonly Requirement[];
  /** The profiles without which the verdict is `incomplete`. */
  required?: readonly Profile[];
  /** Reaches the subject, anew for each repeat. It rejects with a `UserError` when it cannot test. */
  plan(round: Round): Promise<Plan>;
}

/** One pass over the selected checks. */
export interface Round {
  selected: readonly Requirement[];
  seed: number;
  /** Of the checks that have ended so far. */
  outcomes: ReadonlyMap<string, Outcome>;
  /** What is added here appears in no result and no error. */
  secrets: Secrets;
  /** Runs when the round has ended, however it ended. The last one added runs first. */
  afterwards(cleanUp: () => unknown): void;
}

export interface Plan {
  subject: Subject;
  /** They run one after another, and hold a task for each selected check. */
  stages: Stage[];
  /** How the command line would run these ids again, if it can. */
  commandLine(only: string, result: CheckResult): CommandLine | undefined;
  /** For checks that judge the whole round: the ids whose outcome is not final until `conclude` has run. */
  judgedLast?: ReadonlySet<string>;
  conclude?(outcomes: Map<string, Outcome>): void;
}

export interface Stage {
  tasks: readonly Task[];
  /** How many of them may overlap. By default they run one at a time. */
  atOnce?: number;
  /** The most that the weights of overlapping tasks may come to. */
  room?(): number | Promise<number>;
}

/** It throws a `Violation` or `NotRun`, or returns to pass, with a note if it likes. */
export type Story = (attempt: Attempt) => Promise<string | undefined> | Promise<void>;

/** One check, ready to run. */
export interface Task {
  id: string;
  run: Story;
  weight?: number;
  /** A check that takes longer is not run. */
  deadlineMs?: number;
  /** Looks into a violation before it counts, with further stories if need be. */
  reconsider?(violation: Violation, tryStory: (story: Story) => Promise<Outcome>): Promise<Outcome>;
}
