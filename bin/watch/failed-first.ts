import { headline } from "../../harness/report/grade.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { type Screen, styleOf } from "../../harness/report/progress.ts";
import { resultLine } from "../../harness/report/terminal.ts";
import { failsRun } from "../../harness/report/verdict.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import type { SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { plural } from "../../harness/text/words.ts";
import type { Report } from "../../specs/report.ts";

/** The checks that made a run fail. */
export function failedIn({ checks, strict }: Report): string[] {
  return checks.flatMap((check) => (failsRun(check, strict) ? check.id : []));
}

/** Runs those checks on a start of their own and says how they did, and then runs all. */
export async function checkFailedFirst(failed: string[], given: SidecarOptions, screen: Screen, onStart: () => void) {
  // The first step of a run's progress comes when its sidecar has answered.
  const options: SidecarOptions = { ...given, onProgress: (step) => [onStart(), given.onProgress?.(step)] };
  if (failed.length === 0) return checkSidecar(options);
  screen.write(`First the ${plural(failed.length, "check")} that failed:\n`);
  const first = await checkSidecar({ ...options, only: failed, require: [], onProgress: onStart });
  for (const check of first.checks) {
    const said = check.status === "pass" ? "" : `  ${logLine(headline(check))}`;
    screen.write(`${resultLine(check, styleOf(screen, process.env))}${said}\n`);
  }
  screen.write("\n");
  const stillFails = failedIn(first).some((id) => !options.excusable?.includes(id));
  return options.bail && stillFails ? first : checkSidecar(options);
}
