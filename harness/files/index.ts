import type { CheckResult, Progress, Report } from "../../specs/report.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { UserError } from "../../specs/user-error.ts";
import { withVerdict } from "../report/verdict.ts";
import { type Filter, select } from "../runner/selection.ts";
import { stopwatch } from "../runner/waiting.ts";
import { DEFAULT_COMMAND, plural, shellCommand } from "../text/words.ts";
import { type FileOptions, judgeFile } from "./file.ts";
import { Findings } from "./findings.ts";
import { nameOf } from "./read.ts";

export interface ValidateOptions extends Filter, FileOptions {
  /** Whether warnings fail the run. */
  strict?: boolean;
  onProgress?: (progress: Progress) => void;
  /** The words that run the CLI, for the commands that repeat a failure. */
  command?: readonly string[];
}

/** Judges conversation streams, discovery files and scenarios. The path `-` is standard input. */
export async function validateFiles(paths: readonly string[], options: ValidateOptions = {}): Promise<Report> {
  const elapsed = stopwatch();
  const { strict, onProgress, command = DEFAULT_COMMAND } = options;
  const unique = [...new Set(paths)];
  if (unique.length === 0) throw new UserError("There is no file to validate.");
  const requirements = select(VALIDATE_REQUIREMENTS, options);
  const files = unique.map(nameOf);
  const subject = { kind: "files", name: files.length > 3 ? plural(files.length, "file") : files.join(", ") } as const;
  onProgress?.({ type: "run-started", subject, seed: 0, ids: requirements.map(({ id }) => id) });

  const findings = new Findings();
  for (const path of unique) await judgeFile(path, findings, options);

  const checks = requirements.map(({ id, level, profile, text }) => {
    const result: CheckResult = { id, level, profile, requirement: text, ...findings.outcome(id, files) };
    if (result.findings) {
      const faulty = new Set(result.findings.map(({ file }) => file));
      const named = unique.filter((path) => faulty.has(nameOf(path)));
      const flags = ["--only", id, ...(strict ? ["--strict"] : [])];
      result.repeat = shellCommand([...command, "validate", ...(named.length > 0 ? named : unique), ...flags]);
    }
    onProgress?.({ type: "check-ended", result });
    return result;
  });
  const filteredOut = VALIDATE_REQUIREMENTS.length - checks.length;
  return withVerdict({
    seed: 0,
    durationMs: Math.round(elapsed()),
    subject,
    strict,
    filteredOut,
    checks,
  });
}
