import type { Command } from "commander";
import { UserError } from "../../specs/user-error.ts";
import type { RunFlags } from "../output/reporting.ts";
import { addSelectionFlags, integer, milliseconds, seed } from "./flags.ts";
import { addReportFlags } from "./report-flags.ts";

async function runReducer(module: string | undefined, flags: RunFlags & { exec?: string }): Promise<void> {
  const subject = flags.exec ? { exec: flags.exec } : module;
  if (!subject || (module && flags.exec)) {
    throw new UserError(
      "Give either a module or --exec.",
      'For example: "ucl-conformance reducer src/reducer.ts", or "ucl-conformance reducer --exec \'python3 reducer.py\'".',
    );
  }
  const { runAndReport } = await import("../output/reporting.ts");
  const { checkReducer } = await import("../../harness/reducer/index.ts");
  await runAndReport(flags, (options) => checkReducer(subject, options));
}

async function runValidate(files: string[], flags: RunFlags): Promise<void> {
  const { runAndReport } = await import("../output/reporting.ts");
  const { validateFiles } = await import("../../harness/files/index.ts");
  const checker = () => import("../../mock-server/node/scenario-file.ts");
  const scenarios = {
    checkScenarioFile: async (path: string) => (await checker()).checkScenarioFile(path),
    checkScenarioText: async (text: string, file: string) => (await checker()).checkScenarioText(text, file),
  };
  await runAndReport(flags, (options) => validateFiles(files, { ...options, scenarios }));
}

export function addConversationCommands(program: Command): void {
  const reducer = program
    .command("reducer")
    .description("run the laws of the conversation format on a reducer")
    .argument("[module]", "a JS or TS module that exports applyEvent")
    .option("--exec <command>", "a program that reads one JSON array of events a line, and writes one state a line")
    .option("--seed <n>", "repeat the random logs of an earlier run", seed)
    .option("--runs <n>", "how many random logs a typical law tries (default: 100)", integer(1, 1_000_000))
    .option("--timeout <ms>", "how long the reducer may take over one log (default: 5000)", milliseconds);
  addReportFlags(addSelectionFlags(reducer)).action(runReducer);

  const validate = program
    .command("validate")
    .description("check conversation streams, discovery files and scenarios")
    .argument("<file...>", "JSON Lines, JSON, an SSE capture, gui.json or a scenario; - is standard input");
  addReportFlags(addSelectionFlags(validate)).action(runValidate);
}
