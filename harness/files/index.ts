import type { Report } from "../../specs/report.ts";
import { type FileRuleId, VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { UserError } from "../../specs/user-error.ts";
import { pathArgument } from "../runner/results.ts";
import { runSuite } from "../runner/run.ts";
import type { Plan, Round, RunOptions } from "../runner/suite.ts";
import { plural } from "../text/words.ts";
import { type FileOptions, judgeFile } from "./file.ts";
import { Findings } from "./findings.ts";
import { nameOf, portablePath } from "./names.ts";

export interface ValidateOptions extends Omit<RunOptions, "seed">, FileOptions {}

/** Judges conversation streams, discovery files and scenarios. The path `-` is standard input. */
export async function validateFiles(given: readonly string[], options: ValidateOptions = {}): Promise<Report> {
  const paths = [...new Set(given)];
  if (paths.length === 0) throw new UserError("There is no file to validate.");
  const files = paths.map(nameOf);
  const visited = files.map((file) => portablePath(file));

  // All rules are judged in one reading, and standard input has no second.
  let reading: Promise<Findings> | undefined;
  async function read(): Promise<Findings> {
    const findings = new Findings();
    for (const path of paths) await judgeFile(path, findings, options);
    return findings;
  }
  async function judge(id: FileRuleId): Promise<void> {
    reading ??= read();
    (await reading).expectNone(id, files);
  }

  const plan = async ({ selected }: Round): Promise<Plan> => ({
    subject: { kind: "files", name: files.length > 3 ? plural(files.length, "file") : files.join(", ") },
    stages: [{ tasks: selected.map(({ id }) => ({ id, run: () => judge(id as FileRuleId) })) }],
    commandLine(only, { findings = [] }) {
      const faulty = new Set(findings.map(({ file }) => file));
      const named = paths.filter((path) => faulty.has(nameOf(path)));
      const words = ["validate", ...(named.length > 0 ? named : paths).map(pathArgument)];
      return { words, flags: { only, strict: options.strict } };
    },
    judgedLast: new Set(selected.map(({ id }) => id)),
    conclude(outcomes) {
      for (const outcome of outcomes.values()) outcome.visited = visited;
    },
  });
  return runSuite({ requirements: VALIDATE_REQUIREMENTS, plan }, { ...options, seed: 0 });
}
