import { fstatSync, type Stats, statSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { toAnnotations } from "../../harness/report/annotations.ts";
import { toBadge } from "../../harness/report/badge.ts";
import { toHtml } from "../../harness/report/html.ts";
import { toJUnit } from "../../harness/report/junit.ts";
import { logLine, toJson } from "../../harness/report/log-text.ts";
import { toMarkdown } from "../../harness/report/markdown.ts";
import type { Screen } from "../../harness/report/progress.ts";
import { errorReport } from "../../harness/report/verdict.ts";
import { destinationOf, prepareToWrite, replaceFile } from "../../io/write-file.ts";
import type { Report } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { REPORT_FORMATS, type ReportFlags, type ReportFormat } from "../commands/report-flags.ts";
import { contentOf } from "./earlier-report.ts";
import { print } from "./print.ts";

export const STANDARD_OUTPUT = "-";

const RENDERERS: Record<ReportFormat, (report: Report) => string> = {
  json: toJson,
  junit: toJUnit,
  html: toHtml,
  markdown: toMarkdown,
  badge: toBadge,
};

const UNFINISHED = errorReport({ message: "The run was stopped before it had a verdict." });

export interface ReportFile {
  format: ReportFormat;
  path: string;
}

export function reportFilesOf(flags: ReportFlags): ReportFile[] {
  return REPORT_FORMATS.flatMap((format) => {
    const path = flags[format];
    return path === undefined ? [] : [{ format, path }];
  });
}

/** Does something to the file that a flag names, and explains a failure. */
export async function writing<T>(flag: string, path: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `--${flag} ${path} cannot be written: ${messageOf(error)}`,
      "Name a file in a writable folder, on a disk that has room.",
    );
  }
}

function isFileOf(path: string, stat: () => Stats): boolean {
  try {
    const [a, b] = [statSync(path), stat()];
    return a.ino !== 0 && a.ino === b.ino && a.dev === b.dev;
  } catch {
    return false;
  }
}

function isStepSummary(path: string): boolean {
  const summary = process.env.GITHUB_STEP_SUMMARY ?? "";
  return path === summary || isFileOf(path, () => statSync(summary));
}

/** How to add to a target that holds other output too, which replacing it would lose. */
function appenderFor(path: string): ((text: string) => unknown) | undefined {
  if (path === STANDARD_OUTPUT) return print;
  const stream = [process.stdout, process.stderr].find(({ fd }) => isFileOf(path, () => fstatSync(fd)));
  if (stream) return (text) => print(text, stream);
  return isStepSummary(path) ? (text) => appendFile(path, text) : undefined;
}

async function isNamedTwice(path: string): Promise<boolean> {
  const [command, ...rest] = process.argv.slice(2);
  // A first word such as `demo` is the command, and no file.
  const words = /^[a-z]+$/.test(command ?? "") ? rest : [command ?? "", ...rest];
  const paths = words.map((word) => destinationOf(word.replace(/^--[\w-]+=/, "")).catch(() => undefined));
  const own = await destinationOf(path);
  return (await Promise.all(paths)).filter((other) => other === own).length > 1;
}

/** Proves that a report can be written and would cost nothing, and tells whether an earlier one is in its place. */
export function checkTarget({ format, path }: ReportFile): Promise<boolean> {
  const refuse = (what: string) =>
    new UserError(`--${format} ${path} would overwrite ${what}.`, `--${format} takes the name of the report to write.`);
  return writing(format, path, async () => {
    if (appenderFor(path)) return false;
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() || /[\\/]$/.test(path)) throw new Error("it is a folder");
    // Reading a pipe or a device to judge it would disturb it.
    if (stats && !stats.isFile()) return false;
    if (await isNamedTwice(path)) throw refuse("another file of this command");
    const content = stats && contentOf(path);
    if (content === "something else") throw refuse("a file that is not a report of ours");
    await prepareToWrite(path);
    return content === "a report";
  });
}

/** Checks each target. An earlier run's report would pass for this one's if it died, so it is made to say that. */
export async function claimReports(files: ReportFile[]): Promise<void> {
  if (files.filter(({ path }) => path === STANDARD_OUTPUT).length > 1) {
    throw new UserError("Only one report can go to standard output.");
  }
  for (const file of files) if (await checkTarget(file)) await writeReport(file, UNFINISHED);
}

export async function writeReport({ format, path }: ReportFile, report: Report): Promise<void> {
  const text = RENDERERS[format](report);
  const append = appenderFor(path);
  await writing(format, path, async () => (append ? append(text) : replaceFile(path, text)));
}

/** On GitHub Actions, annotates the run and adds to the step summary, unless one of `files` is that already. */
export async function tellGitHub(report: Report, screen: Screen, files: ReportFile[]): Promise<void> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_ACTIONS === "true") screen.write(toAnnotations(report));
  if (!GITHUB_STEP_SUMMARY || files.some(({ path }) => isStepSummary(path))) return;
  // Nobody asked for the summary, and a container may not reach it, so its loss does not cost the verdict.
  await appendFile(GITHUB_STEP_SUMMARY, `${toMarkdown(report)}\n`).catch((error) =>
    console.error(logLine(`The step summary was not written: ${messageOf(error)}`)),
  );
}
