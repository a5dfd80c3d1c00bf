import { type Command, CommanderError } from "commander";
import { logLine } from "../../harness/report/log-text.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { reportError } from "./error-reports.ts";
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
  await reportError(program, process.argv.slice(2), { message: hide(message), hint: hint && hide(hint) });
  await new Promise((flushed) => process.stdout.write("", flushed));
}
