// The entry `ucl-conformance/vitest`: one test for each check or law.
import { afterAll, beforeAll, describe, test } from "vitest";
import { type ClientOptions, type ClientSubject, checkClient } from "../harness/client/index.ts";
import { checkReducer, type ReducerOptions, type ReducerSubject } from "../harness/reducer/index.ts";
import { applyBaseline } from "../harness/report/baseline.ts";
import { readBaseline } from "../harness/report/baseline-read.ts";
import { explanation } from "../harness/report/details.ts";
import { logLine } from "../harness/report/log-text.ts";
import { toText } from "../harness/report/terminal.ts";
import { failsRun } from "../harness/report/verdict.ts";
import { type Filter, select } from "../harness/runner/selection.ts";
import { checkSidecar } from "../harness/sidecar/index.ts";
import type { SidecarOptions } from "../harness/sidecar/run/options.ts";
import type { CheckResult, Report } from "../specs/report.ts";
import { CLIENT_REQUIREMENTS } from "../specs/requirements/client.ts";
import { SIDECAR_REQUIREMENTS } from "../specs/requirements/index.ts";
import { REDUCER_REQUIREMENTS } from "../specs/requirements/reducer.ts";
import type { Requirement } from "../specs/requirements/requirement.ts";
import { UserError } from "../specs/user-error.ts";

/** A function is called after the `beforeAll` hooks of the file, so it can name what they started. */
export type Later<T> = T | (() => T | Promise<T>);

export interface SuiteOptions {
  /** The path of a baseline file. */
  baseline?: string;
}

export interface SidecarSuiteOptions extends Omit<SidecarOptions, "target" | "token">, SuiteOptions {
  target?: Later<string>;
  token?: Later<string>;
}

/** The run has deadlines of its own, so vitest's would only cut a slow sidecar short. */
const NO_TIMEOUT = 2 ** 31 - 1;

const now = async <T>(value: Later<T>) => (value instanceof Function ? value() : value);

export function testSidecar({ target, token, ...options }: SidecarSuiteOptions = {}): void {
  register("UCL sidecar", SIDECAR_REQUIREMENTS, options, async () =>
    checkSidecar({ ...options, target: await now(target), token: await now(token) }),
  );
}

export function testClient(client: Later<ClientSubject>, options: ClientOptions & SuiteOptions = {}): void {
  register("UCL client", CLIENT_REQUIREMENTS, options, async () => checkClient(await now(client), options));
}

export function testReducer(reducer: Later<ReducerSubject>, options: ReducerOptions & SuiteOptions = {}): void {
  register("conversation reducer", REDUCER_REQUIREMENTS, options, async () =>
    checkReducer(await now(reducer), options),
  );
}

function describeProblem(result: CheckResult): string {
  if (result.baseline?.state === "stale") return `${result.id} passes now. Remove it from the baseline.`;
  return [logLine(result.message ?? ""), ...explanation(result)].join("\n");
}

/** The checks run together, once, because they share a schedule. Each test then shows its own result. */
function register(
  title: string,
  all: readonly Requirement[],
  options: Filter & SuiteOptions,
  run: () => Promise<Report>,
): void {
  const selected = select(all, options);
  describe(title, () => {
    let report: Report | undefined;

    beforeAll(async () => {
      try {
        const baseline = options.baseline === undefined ? undefined : await readBaseline(options.baseline);
        report = baseline ? applyBaseline(await run(), baseline) : await run();
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        throw new Error([...error.message.split("\n"), error.hint ?? ""].map(logLine).join("\n"));
      }
    }, NO_TIMEOUT);

    for (const { id } of selected) {
      test(id, async ({ skip, annotate }) => {
        const result = report?.checks.find((check) => check.id === id);
        if (!result) return skip("No page can show this.");
        if (result.status === "not-run") skip(logLine(result.message ?? ""));
        if (failsRun(result, report?.strict)) throw new Error(`${describeProblem(result)}\nseed ${report?.seed}`);
        if (result.status !== "pass") await annotate(describeProblem(result), "warning");
      });
    }

    // A required profile that could not run, or a rule for all traffic that `only` left out, has no test to fail.
    afterAll(() => {
      const shown = report?.checks.some(
        (check) => failsRun(check, report?.strict) && selected.some(({ id }) => id === check.id),
      );
      if (report && report.verdict !== "conforms" && !shown) throw new Error(toText(report));
    });
  });
}
