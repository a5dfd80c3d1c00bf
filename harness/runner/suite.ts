// What a suite tells the runner. The runner knows nothing else of sidecars, clients, reducers or files.
import type { Clock } from "../../specs/clock.ts";
import type { CheckResult, Progress, Subject } from "../../specs/report.ts";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import type { Doubts } from "./doubts.ts";
import type { Breaches, Outcome, Violation } from "./outcomes.ts";
import type { CommandLine } from "./results.ts";
import type { Room } from "./room.ts";
import type { Secrets } from "./secrets.ts";
import type { Filter } from "./selection.ts";
import type { Stalls, Time } from "./time.ts";
import type { Transport } from "./transport.ts";

/** The options that every suite takes. */
export interface RunOptions extends Filter {
  /** Whether warnings fail the run. */
  strict?: boolean;
  seed?: number;
  /** How many times the checks run. One failure fails. */
  repeat?: number;
  /** Ends the run at the first failure that counts. The checks that are left are not run. */
  bail?: boolean;
  /** The checks that a baseline lists. `bail` waits for a failure that it cannot excuse. */
  excusable?: readonly string[];
  onProgress?(progress: Progress): void;
  /** Aborting it ends the run, cleans up, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /** The words that run the CLI, for the commands that repeat a failure. */
  command?: readonly string[];
  /** In place of the machine's own time and sockets. */
  clock?: Clock;
  transport?: Transport;
}

export interface Suite {
  requirements: readonly Requirement[];
  /** The profiles and checks without which the verdict is `incomplete`. */
  required?: readonly string[];
  /** Whether each plan has a subject that nothing has used yet. */
  startsAnew?: boolean;
  /** Reaches the subject, anew for each repeat. It rejects with a `UserError` when it cannot test. */
  plan(round: Round): Promise<Plan>;
}

/** One pass over the selected checks. */
export interface Round {
  selected: readonly Requirement[];
  seed: number;
  time: Time;
  transport: Transport;
  /** Aborts when the run is interrupted. */
  signal: AbortSignal;
  /** Of the checks that have ended so far. */
  outcomes: ReadonlyMap<string, Outcome>;
  breaches: Breaches;
  /** What is added here appears in no result and no error. */
  secrets: Secrets;
  /** Runs when the round has ended, however it ended. The last one added runs first. */
  afterwards(cleanUp: () => unknown): void;
}

export interface Plan {
  subject: Subject;
  /** They hold a task for each selected check. Each is asked for when the one before it has ended. */
  stages: Iterable<Stage>;
  /** How the command line would run these ids again, if it can. With none, it runs every check. */
  commandLine(only: string, result: CheckResult): CommandLine | undefined;
  /** What the subject printed at the time of a violation, cut to a readable length and with no secret in it. */
  outputAt?(violation: Violation): string | undefined;
  /** For checks that judge the whole round: the ids whose outcome is not final until `conclude` has run. */
  judgedLast?: ReadonlySet<string>;
  conclude?(outcomes: Map<string, Outcome>): void;
}

export interface Stage {
  tasks: readonly Task[];
  /** How many of them may overlap. By default they run one at a time. */
  atOnce?: number;
  /** The most that the weights of overlapping tasks may come to. */
  room?: number;
}

/** One check, ready to run. */
export interface Task {
  id: string;
  /** It throws a `Violation` or `NotRun`, or returns to pass, with a note if it likes. */
  run(attempt: Attempt): Promise<string | undefined> | Promise<void>;
  weight?: number;
  /** A check that takes longer is not run. */
  deadlineMs?: number;
  /** For its first try. */
  variations?: readonly Variation[];
}

/** One legal departure from the plainest way to write a request. */
export interface Variation {
  /** As a message says it: "with the keys in reverse order". */
  name: string;
  /** The requirement that a subject breaks if it cannot take this. */
  requirement: string;
}

/** One try of one check. */
export interface Attempt {
  /** After the first try, a check runs alone and has long allowances. */
  isSecond: boolean;
  variations: readonly Variation[];
  /** For a check that plays several stories, each of which takes a place. */
  room: Room;
  doubts: Doubts;
  stalls: Stalls;
  /** Aborts when the check must stop: it has ended, is past its deadline, or the run is interrupted. */
  signal: AbortSignal;
  /** Runs when the check has stopped, however it stopped. The last one added runs first. */
  afterwards(cleanUp: () => unknown): void;
}
