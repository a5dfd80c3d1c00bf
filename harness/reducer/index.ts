import type { Report } from "../../specs/report.ts";
import { REDUCER_REQUIREMENTS } from "../../specs/requirements/reducer.ts";
import { ALLOWED } from "../runner/allowances.ts";
import { pathArgument } from "../runner/results.ts";
import { runSuite } from "../runner/run.ts";
import type { Plan, Round, RunOptions } from "../runner/suite.ts";
import { hostedSubject } from "./subjects/hosted.ts";
import { moduleSubject } from "./subjects/module.ts";
import { programSubject } from "./subjects/program.ts";
import type { Hosting } from "./subjects/subject.ts";

export const DEFAULT_RUNS = 100;

/** The path of a module, a command for the shell, or a module that is already imported. */
export type ReducerSubject = string | { exec: string } | object;

export interface ReducerOptions extends RunOptions {
  /** How many random logs a typical law tries: 100 unless given. */
  runs?: number;
  /** How long one log may take: 5,000 unless given. An imported module cannot be interrupted. */
  timeoutMs?: number;
}

/** Runs the laws on a reducer. It rejects with a `UserError` when it cannot test. */
export async function checkReducer(reducer: ReducerSubject, options: ReducerOptions = {}): Promise<Report> {
  const { runs = DEFAULT_RUNS, timeoutMs = ALLOWED.timeout, strict, signal } = options;
  if (!(runs >= 1)) throw new RangeError("runs must be 1 or more");
  const { name, args, open } = targetOf(reducer);

  async function plan({ selected, seed, time, afterwards }: Round): Promise<Plan> {
    // The subject's process starts while the laws load and the first logs of each are made.
    const opening = open({ timeoutMs, signal, afterwards });
    const setting = { seed, runs, time, timeoutMs, signal };
    const preparing = import("./search.ts").then(({ lawTasks }) => lawTasks(selected, opening, setting));
    const [tasks] = await Promise.all([preparing, opening]);
    const flags = { seed, runs: options.runs, timeout: options.timeoutMs, strict };
    return {
      subject: { kind: "reducer", name },
      stages: [{ tasks }],
      commandLine: (only) => args && { words: ["reducer", ...args], flags: { only, ...flags } },
    };
  }
  return runSuite({ requirements: REDUCER_REQUIREMENTS, plan }, options);
}

/** A reducer's name, the arguments that name it on the command line if any can, and the way to reach it. */
function targetOf(reducer: ReducerSubject) {
  if (typeof reducer === "string") {
    return {
      name: reducer,
      args: [pathArgument(reducer)],
      open: (hosting: Hosting) => hostedSubject(reducer, hosting),
    };
  }
  if ("exec" in reducer && typeof reducer.exec === "string") {
    const command = reducer.exec;
    return { name: command, args: ["--exec", command], open: (hosting: Hosting) => programSubject(command, hosting) };
  }
  return { name: "an imported module", open: async () => moduleSubject(reducer, "The module") };
}
