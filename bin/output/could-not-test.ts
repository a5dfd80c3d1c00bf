import { parseArgs } from "node:util";
import { type Command, CommanderError } from "commander";
import { logLine } from "../../harness/report/log-text.ts";
import { errorReport } from "../../harness/report/verdict.ts";
import type { Report } from "../../specs/report.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { isPath } from "../commands/flags.ts";
import { checkTarget, reportFilesOf, STANDARD_OUTPUT, tellGitHub, writeReport } from "./report-files.ts";
import { tokenHider } from "./tokens.ts";

function explained(error: unknown): { message: string; hint?: string } {
  if (error instanceof UserError) return error;
  if (error instanceof CommanderError) {
    // Nobody can tell whether the value of an unknown flag is a secret.
    return { message: error.message.replace(/^error: /, "").replace(/^(unknown option '[^=]*=).*'/s, "$1…'") };
  }
  return { message: `a fault in ucl-conformance itself: ${messageOf(error)}`, hint: "Set UCL_DEBUG=1 to see where." };
}

/** Says why a command could not do its work, on the screen and in the reports that it asked for. */
export async function couldNotTest(error: unknown, program: Command): Promise<void> {
  const hide = tokenHider();
  const { message, hint } = explained(error);
  const stack = process.env.UCL_DEBUG && error instanceof Error && !(error instanceof CommanderError) && error.stack;
  const lines = hide([message, hint, stack].filter(Boolean).join("\n")).split("\n");
  console.error(`error: ${lines.map(logLine).join("\n  ")}`);
  await reportError(program, { message: hide(message), hint: hint && hide(hint) });
  await new Promise((flushed) => process.stdout.write("", flushed));
}

/** The reports that a command line asks for, also one that the parser gave up on halfway. */
function reportFilesIn(command: Command) {
  const options = Object.fromEntries(
    command.options.map((option) => [option.name(), { type: option.required ? "string" : "boolean" } as const]),
  );
  const { values } = parseArgs({ args: process.argv.slice(2), options, strict: false });
  const paths = Object.entries(values).filter(([, value]) => typeof value === "string" && isPath(value));
  return reportFilesOf(Object.fromEntries(paths));
}

/** Puts the cause of an exit 2 wherever the verdict would have gone, as far as that is safe and possible. */
async function reportError(program: Command, error: NonNullable<Report["error"]>): Promise<void> {
  const command = program.commands.find((command) => command.name() === program.args[0]) ?? program;
  if (!command.options.some(({ long }) => long === "--junit")) return;
  const files = reportFilesIn(command);
  const report = errorReport(error);
  const onStandardOutput = files.filter(({ path }) => path === STANDARD_OUTPUT);
  await tellGitHub(report, onStandardOutput.length > 0 ? process.stderr : process.stdout, files);
  for (const file of files) {
    if (onStandardOutput.length > 1 && onStandardOutput.includes(file)) continue;
    // The error on the screen is the one that matters, and may be about this very file.
    await checkTarget(file)
      .then(() => writeReport(file, report))
      .catch(() => {});
  }
}
