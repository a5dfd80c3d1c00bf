import { existsSync, lstatSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Report } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import type { ReportFlags } from "../commands/report-flags.ts";

export const STANDARD_OUTPUT = "-";

const FORMATS = {
  json: async () => (await import("../../harness/report/json.ts")).toJson,
  junit: async () => (await import("../../harness/report/junit.ts")).toJUnit,
  html: async () => (await import("../../harness/report/html.ts")).toHtml,
  markdown: async () => (await import("../../harness/report/markdown.ts")).toMarkdown,
  badge: async () => (await import("../../harness/report/badge.ts")).toBadge,
};

/** Names that no report would have, and that `--json` swallows when it is taken for a switch. */
const INPUT_NAME = /(\.(jsonl|ndjson|ya?ml|[cm]?[jt]s)|(^|[\\/])gui\.json)$/;

export interface ReportFile {
  format: keyof typeof FORMATS;
  path: string;
}

export function reportFilesOf(flags: ReportFlags): ReportFile[] {
  return (Object.keys(FORMATS) as ReportFile["format"][]).flatMap((format) => {
    const path = flags[format];
    return path === undefined ? [] : [{ format, path }];
  });
}

/** Does something to the file that a flag names, in a folder made if need be, and explains a failure. */
export function writing(flag: string, path: string, write: () => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    write();
  } catch (error) {
    throw new UserError(
      `--${flag} ${path} cannot be written: ${messageOf(error)}`,
      "Name a file in a writable folder.",
    );
  }
}

function refuseToOverwrite({ format, path }: ReportFile): void {
  const words = process.argv.slice(2).map((word) => word.replace(/^--[\w-]+=/, ""));
  const namedTwice = words.filter((word) => resolve(word) === resolve(path)).length > 1;
  if (!namedTwice && !(INPUT_NAME.test(path) && existsSync(path))) return;
  throw new UserError(
    `--${format} ${path} would overwrite ${namedTwice ? "another file of this command" : "what looks like an input"}.`,
    `Give --${format} a file of its own.`,
  );
}

/** Proves that each report can be written, and removes an earlier run's, which would pass for this one's if it dies. */
export function clearReports(files: ReportFile[]): void {
  const onDisk = files.filter(({ path }) => path !== STANDARD_OUTPUT);
  if (files.length - onDisk.length > 1) throw new UserError("Only one report can go to standard output.");
  onDisk.forEach(refuseToOverwrite);
  for (const { format, path } of onDisk) {
    writing(format, path, () => {
      // Opening a pipe or a device to try it would disturb its reader.
      const target = statSync(path, { throwIfNoEntry: false });
      if (target && !target.isFile() && !target.isDirectory()) return;
      writeFileSync(path, "");
      if (lstatSync(path).isFile()) rmSync(path);
    });
  }
}

export async function writeReports(files: ReportFile[], report: Report): Promise<void> {
  for (const { format, path } of files) {
    const text = (await FORMATS[format]())(report);
    if (path === STANDARD_OUTPUT) process.stdout.write(text);
    else writing(format, path, () => writeFileSync(path, text));
  }
}
