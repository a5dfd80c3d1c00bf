export type Level = "must" | "should";

/** The groups of checks on a sidecar. */
export const SIDECAR_PROFILES = ["core", "invoke", "lifecycle", "conversation"] as const;
export type SidecarProfile = (typeof SIDECAR_PROFILES)[number];

/** A sidecar profile, or the command that runs the check. */
export type Profile = SidecarProfile | "client" | "reducer" | "validate";

/** A broken MUST is `fail` and a broken SHOULD is `warn`, also under `--strict`. */
export type Status = "pass" | "fail" | "warn" | "not-run";

export type Verdict = "conforms" | "fails" | "incomplete";

/** A request and what came back, as HTTP-like text that is cut to a readable length. */
export interface Exchange {
  request: string;
  response: string;
}

/** One place in a file that breaks a requirement. */
export interface Finding {
  file: string;
  /** @TJS-type integer */
  line?: number;
  /** A JSON path such as `$.turn.parts[0].type`. */
  path?: string;
  message: string;
}

/** One of the ways in which a check failed. A baseline can name it by its scope. */
export interface Breach {
  /** Where it showed, such as `GET /health`. It holds nothing that differs from run to run. */
  scope: string;
  message: string;
  /** The evidence for this breach alone. It is shown when the baseline knows the ones before it. */
  exchanges?: Exchange[];
  output?: string;
  finding?: Finding;
  repeat?: string;
  /** Whether the baseline names this scope. */
  known?: boolean;
}

export interface CheckResult {
  id: string;
  level: Level;
  profile: Profile;
  status: Status;
  /** What went wrong or, for `not-run`, what would let the check run. */
  message?: string;
  /** The text of the requirement. */
  requirement?: string;
  /** The shrunk input of a property that failed. */
  counterexample?: string;
  expected?: string;
  actual?: string;
  exchanges?: Exchange[];
  /** What a sidecar that the run started wrote meanwhile, to its standard output and error. */
  output?: string;
  /** What the suite sent to a client, what the client asked and what it reported, a line for each. */
  timeline?: string;
  /** The page under test as it looked at the failure: a PNG file, in base64. */
  screenshot?: string;
  findings?: Finding[];
  /** Each distinct place where the check failed, for a check that tells them apart. */
  breaches?: Breach[];
  /**
   * The places that were judged, for a check whose reach differs from run to run. A scope is at a place if it is that
   * text, or starts with it and a colon. The baseline's scopes at other places are never stale.
   */
  visited?: string[];
  /** Under `--repeat`, how often the check ran and how often it failed. */
  repeats?: {
    /** @TJS-type integer */
    runs: number;
    /** @TJS-type integer */
    failures: number;
  };
  /** A shell command that runs this check again. */
  repeat?: string;
  /** The id of another check that failed for the same reason and shows it in full. */
  sameCauseAs?: string;
  /** Of a check that was not run, the id of the one that has to pass first. */
  heldUpBy?: string;
  /** Present when the baseline lists this check. A `stale` entry is one whose check now passes. */
  baseline?: { state: "known" | "flaky" | "stale"; reason?: string };
  durationMs?: number;
}

/** What was judged. */
export interface Subject {
  kind: "sidecar" | "client" | "reducer" | "files";
  name: string;
}

/** The outcome of a run. Every output format is a function of this value. */
export interface Report {
  version: 1;
  verdict: Verdict;
  /** @TJS-type integer */
  seed: number;
  durationMs: number;
  checks: CheckResult[];
  subject?: Subject;
  /** Whether warnings fail the run. */
  strict?: boolean;
  /** The profiles named in `--require` that lacked what they need. */
  lacking?: Profile[];
  /**
   * How many checks `--only` and `--skip` left out of `checks`.
   * @TJS-type integer
   */
  filteredOut?: number;
  /** Why the run gave no results. With it, the verdict is `incomplete` and the exit code is not 0, 1 or 3. */
  error?: { message: string; hint?: string };
}

/** What a run tells its caller as it goes. */
export type Progress =
  | { type: "run-started"; subject: Subject; seed: number; ids: string[] }
  | { type: "check-started"; id: string }
  | { type: "check-ended"; result: CheckResult };
