import type { Breach, CheckResult } from "../../specs/report.ts";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import { shellCommand } from "../text/words.ts";
import { HeldUp, NotRun, type Outcome, type Violation } from "./outcomes.ts";
import type { Secrets } from "./secrets.ts";

/** The report's entry for an outcome, with every secret hidden, the command for each violation and what was printed. */
export function resultOf(
  requirement: Requirement,
  outcome: Outcome,
  secrets: Secrets,
  repeat: (violation: Violation, result: CheckResult) => string | undefined,
  output?: (violation: Violation) => string | undefined,
): CheckResult {
  const { id, level, profile, text } = requirement;
  const { problem, note, visited, durationMs } = outcome;
  const hide = (foreign: string | undefined) => foreign && secrets.hide(foreign);
  const message = hide(problem?.message ?? note);
  const passed: CheckResult = { id, level, profile, status: "pass", requirement: text, message, visited, durationMs };
  if (!problem) return defined(passed);
  const heldUpBy = problem instanceof HeldUp ? problem.by : undefined;
  if (problem instanceof NotRun) return defined({ ...passed, status: "not-run", heldUpBy });

  const tracesOf = (violation: Violation) => ({
    exchanges: violation.evidence.shown
      ?.map((traced) => traced.exchange())
      .map(({ request, response }) => ({ request: secrets.hide(request), response: secrets.hide(response) })),
    output: output?.(violation),
  });
  const { counterexample, expected, actual, timeline, screenshot, findings, breaches } = problem.evidence;
  const result: CheckResult = {
    ...passed,
    status: level === "must" ? "fail" : "warn",
    counterexample: hide(counterexample),
    expected: hide(expected),
    actual: hide(actual),
    ...tracesOf(problem),
    timeline: hide(timeline),
    screenshot,
    findings,
  };
  const breachOf = (violation: Violation): Breach => ({
    scope: secrets.hide(violation.evidence.scope ?? ""),
    message: secrets.hide(violation.message),
    ...(violation !== problem && defined({ ...tracesOf(violation), repeat: repeat(violation, result) })),
  });
  return defined({
    ...result,
    breaches: breaches ?? inEachScope(problem)?.map(breachOf),
    repeat: repeat(problem, result),
  });
}

/** One violation for each scope. If any has no scope, the check can only be known to fail as a whole. */
function inEachScope(first: Violation): Violation[] | undefined {
  const all = withOthers(first);
  if (!all.every(({ evidence }) => evidence.scope)) return;
  return all.filter((one) => one === all.find(({ evidence }) => evidence.scope === one.evidence.scope));
}

function withOthers(violation: Violation): Violation[] {
  return [violation, ...(violation.evidence.others ?? []).flatMap(withOthers)];
}

/** The result of a check that ran several times: its first failure, else its first pass. */
export function combined(results: readonly CheckResult[]): CheckResult | undefined {
  const ran = results.filter(({ status }) => status !== "not-run");
  const failures = ran.filter(({ status }) => status !== "pass");
  const shown = failures[0] ?? ran[0];
  if (!shown) return results[0];
  const everyBreach = failures.flatMap(({ breaches = [] }) => breaches);
  const breaches = everyBreach.filter((one) => one === everyBreach.find(({ scope }) => scope === one.scope));
  return defined({
    ...shown,
    breaches: failures.length > 0 && failures.every((failure) => failure.breaches) ? breaches : undefined,
    visited: shown.visited && [...new Set(ran.flatMap(({ visited = [] }) => visited))],
    durationMs: ran.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0),
    repeats: { runs: ran.length, failures: failures.length },
  });
}

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** A value that must not be written down is given as the variable from which the shell takes it. */
type FlagValue = string | number | boolean | { variable: string } | undefined;

export interface CommandLine {
  /** The subcommand and its arguments. */
  words: readonly string[];
  /** By name. One that is `true` stands alone, and one that is `false` or `undefined` is left out. A list repeats it. */
  flags: Record<string, FlagValue | FlagValue[]>;
}

/** The shell command that runs some checks again. */
export function repeatCommand(program: readonly string[], { words, flags }: CommandLine): string {
  const each = Object.entries(flags).flatMap(([name, values]) => [values].flat().map((value) => ({ name, value })));
  const spelled = each.flatMap(({ name, value }) => {
    if (value === undefined || value === false) return [];
    if (value === true) return `--${name}`;
    return `--${name} ${typeof value === "object" ? `"$\{${value.variable}:?}"` : shellCommand([String(value)])}`;
  });
  return [shellCommand([...program, ...words]), ...spelled].join(" ");
}

/** A path that the command line cannot take for a flag. */
export function pathArgument(path: string): string {
  return /^-./.test(path) ? `./${path}` : path;
}
