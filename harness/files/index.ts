import type { Report } from "../../specs/report.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { UserError } from "../../specs/user-error.ts";
import { pathArgument } from "../runner/results.ts";
import { runSuite } from "../runner/run.ts";
import type { Plan, Round, RunOptions } from "../runner/suite.ts";
import { plural } from "../text/words.ts";
import { type FileOptions, type FrameSource, judgeFile, judgeFrames } from "./file.ts";
import { Findings } from "./findings.ts";
import { nameOf, portablePath } from "./names.ts";

export interface ValidateOptions extends Omit<RunOptions, "seed">, FileOptions {}

export interface ValidateFramesOptions extends Omit<RunOptions, "seed"> {
  /** What the findings call them, in place of a file's name. By default `frames`. */
  name?: string;
}

/** Judges conversation streams, discovery files and scenarios. The path `-` is standard input. */
export async function validateFiles(given: readonly string[], options: ValidateOptions = {}): Promise<Report> {
  const paths = [...new Set(given)];
  if (paths.length === 0) throw new UserError("There is no file to validate.");
  async function read(findings: Findings): Promise<void> {
    for (const path of paths) await judgeFile(path, findings, options);
  }
  return validate(paths.map(nameOf), read, options, (only, { findings = [] }) => {
    const faulty = new Set(findings.map(({ file }) => file));
    const named = paths.filter((path) => faulty.has(nameOf(path)));
    const words = ["validate", ...(named.length > 0 ? named : paths).map(pathArgument)];
    return { words, flags: { only, strict: options.strict } };
  });
}

/** Judges the frames of a conversation stream that are in memory. A finding's `line` counts them from 1. */
export async function validateFrames(frames: FrameSource, options: ValidateFramesOptions = {}): Promise<Report> {
  if (typeof frames !== "object" || !(Symbol.iterator in Object(frames) || Symbol.asyncIterator in Object(frames))) {
    throw new UserError("validateFrames takes a list of frames.", "validateFiles reads them from a file.");
  }
  const { name = "frames", signal } = options;
  return validate([name], (findings) => judgeFrames(frames, name, findings, signal), options);
}

function validate(
  files: string[],
  read: (findings: Findings) => Promise<void>,
  options: RunOptions,
  commandLine: Plan["commandLine"] = () => undefined,
): Promise<Report> {
  const [findings, visited] = [new Findings(), files.map((file) => portablePath(file))];
  findings.apply("file.has-events");
  // All rules are judged in one reading, and standard input has no second.
  let reading: Promise<void> | undefined;
  async function judge(id: string): Promise<void> {
    reading ??= read(findings);
    await reading;
    findings.expectNone(id, files);
  }

  const plan = async ({ selected }: Round): Promise<Plan> => ({
    subject: { kind: "files", name: files.length > 3 ? plural(files.length, "file") : files.join(", ") },
    stages: [{ tasks: selected.map(({ id }) => ({ id, run: () => judge(id) })) }],
    commandLine,
    judgedLast: new Set(selected.map(({ id }) => id)),
    conclude(outcomes) {
      for (const outcome of outcomes.values()) outcome.visited = visited;
    },
  });
  return runSuite({ requirements: VALIDATE_REQUIREMENTS, plan }, { ...options, seed: 0 });
}
