import type { CheckResult, Progress, Report } from "../../specs/report.ts";
import { REDUCER_REQUIREMENTS } from "../../specs/requirements/reducer.ts";
import { withVerdict } from "../report/verdict.ts";
import { type Filter, randomSeed, select } from "../runner/selection.ts";
import { stopwatch } from "../runner/waiting.ts";
import { DEFAULT_COMMAND, shellCommand } from "../text/words.ts";
import { lawRunner } from "./run-laws.ts";
import { Samples } from "./samples.ts";
import { hostedSubject } from "./subjects/hosted.ts";
import { moduleSubject } from "./subjects/module.ts";
import { programSubject } from "./subjects/program.ts";
import type { Subject } from "./subjects/subject.ts";
import { lawWithId } from "./topics/index.ts";

/** The path of a module, a command for the shell, or a module that is already imported. */
export type ReducerSubject = string | { exec: string } | object;

export interface ReducerOptions extends Filter {
  /** Whether warnings fail the run. */
  strict?: boolean;
  seed?: number;
  /** How many random logs a typical law tries: 100 unless given. */
  runs?: number;
  /** How long one log may take: 5,000 unless given. An imported module cannot be interrupted. */
  timeoutMs?: number;
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
  /** The words that run the CLI, for the commands that repeat a failure. */
  command?: readonly string[];
}

/** Runs the laws on a reducer. It rejects with a `UserError` when it cannot test. */
export async function checkReducer(reducer: ReducerSubject, options: ReducerOptions = {}): Promise<Report> {
  const elapsed = stopwatch();
  const { seed = randomSeed(), runs = 100, timeoutMs = 5000, strict, signal, onProgress } = options;
  if (!(runs >= 1)) throw new RangeError("runs must be 1 or more");
  const requirements = select(REDUCER_REQUIREMENTS, options);
  const { name, args, open } = targetOf(reducer);
  const about = { kind: "reducer", name } as const;

  const subject = await open(timeoutMs, signal);
  const checks: CheckResult[] = [];
  try {
    onProgress?.({ type: "run-started", subject: about, seed, ids: requirements.map(({ id }) => id) });
    const laws = requirements.map(({ id }) => lawWithId(id));
    const runLaw = lawRunner({ subject, seed, samples: new Samples(laws, seed, runs), timeoutMs, signal });
    for (const requirement of requirements) {
      const { id, level, profile, text } = requirement;
      const lawElapsed = stopwatch();
      onProgress?.({ type: "check-started", id });
      const outcome = await runLaw(requirement);
      const result: CheckResult = {
        id,
        level,
        profile,
        requirement: text,
        ...outcome,
        durationMs: Math.round(lawElapsed()),
      };
      if (args && (result.status === "fail" || result.status === "warn"))
        result.repeat = repeat(args, id, { ...options, seed });
      checks.push(result);
      onProgress?.({ type: "check-ended", result });
    }
  } finally {
    await subject.close();
  }
  const filteredOut = REDUCER_REQUIREMENTS.length - checks.length;
  return withVerdict({ seed, durationMs: Math.round(elapsed()), subject: about, strict, filteredOut, checks });
}

interface Target {
  name: string;
  /** How the command line names it, if it can. */
  args?: string[];
  open(timeoutMs: number, signal?: AbortSignal): Subject | Promise<Subject>;
}

function targetOf(reducer: ReducerSubject): Target {
  if (typeof reducer === "string") {
    return { name: reducer, args: [reducer], open: (...limits) => hostedSubject(reducer, ...limits) };
  }
  if ("exec" in reducer && typeof reducer.exec === "string") {
    const command = reducer.exec;
    return { name: command, args: ["--exec", command], open: (...limits) => programSubject(command, ...limits) };
  }
  return { name: "an imported module", open: () => moduleSubject(reducer, "The module") };
}

function repeat(args: string[], only: string, options: ReducerOptions): string {
  const { seed, runs, timeoutMs, strict, command = DEFAULT_COMMAND } = options;
  const flags = Object.entries({ only, seed, runs, timeout: timeoutMs }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}`, String(value)],
  );
  return shellCommand([...command, "reducer", ...args, ...flags, ...(strict ? ["--strict"] : [])]);
}
