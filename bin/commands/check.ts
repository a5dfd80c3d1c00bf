import { type Command, InvalidArgumentError } from "commander";
import type { Probe } from "../../harness/sidecar/run/options.ts";
import type { CheckFlags } from "../run/checks.ts";
import { addSelectionFlags, list, milliseconds, seed } from "./flags.ts";
import { addReportFlags } from "./report-flags.ts";

const EXAMPLES = `
Examples:
  ucl-conformance demo
  ucl-conformance 'http://127.0.0.1:4100/?session=TOKEN'
  ucl-conformance --start "python3 sidecar.py" --require invoke,lifecycle

Exit codes: 0 conforms, 1 fails, 2 could not test, 3 incomplete.`;

function probe(text: string, earlier: Probe[] = []): Probe[] {
  const [, tool = "", json = "{}"] = /^([^=]*)(?:=(.*))?$/s.exec(text) ?? [];
  try {
    const args = JSON.parse(json);
    if (tool.trim() && typeof args === "object" && args !== null && !Array.isArray(args))
      return [...earlier, { tool: tool.trim(), args }];
  } catch {
    // Said below, with the form that it should have.
  }
  throw new InvalidArgumentError(
    `It must be a tool and its arguments as a JSON object, such as 'todo={"action":"list"}'.`,
  );
}

function addRunFlags(command: Command): Command {
  addSelectionFlags(command)
    .option("--require <profiles>", "exit 3 unless these can run: core, invoke, lifecycle, conversation, or ids", list)
    .option("--seed <n>", "repeat the random choices of an earlier run", seed)
    .option("--heartbeat <ms>", "what the sidecar's heartbeat is set to, so that it can be checked", milliseconds)
    .option("--slow", "also the checks that take long")
    .option("--timeout <ms>", "how long one reply or event may take (default: 5000)", milliseconds);
  return addReportFlags(command);
}

export function addCheckCommands(program: Command): void {
  program
    .description("Tests a UCL sidecar against the protocol.")
    .argument("[target]", "a URL, HOST:PORT, a gui.json or a project folder (default: the current folder)")
    .option("--token <token>", "the sidecar's token, if it is not in the URL, the file or UCL_TOKEN")
    .option("--start <command>", "start the sidecar with this shell command, and test its lifecycle too")
    .option("--cwd <dir>", "where --start runs, and the sidecar publishes .workflow/gui.json")
    .option("--start-timeout <ms>", "how long --start may take to publish (default: 20000)", milliseconds)
    .option("--watch", "with --start, run again on each save, the checks that failed first")
    .option("--probe <call>", `a call that is safe to repeat, as 'TOOL={"args":"as JSON"}'; may be repeated`, probe)
    .option("--allow-remote", "allow a target outside loopback")
    .addHelpText("after", EXAMPLES);
  addRunFlags(program).action(async (target: string | undefined, flags: CheckFlags) => {
    if (flags.watch) await (await import("../watch/index.ts")).watchChecks(target, flags, program);
    else await (await import("../run/checks.ts")).runChecks(flags, { target });
  });
  addRunFlags(program.command("demo").description("start the mock and test it")).action(async (flags: CheckFlags) => {
    await (await import("../run/checks.ts")).runDemo(flags);
  });
}

export function addRequirementCommands(program: Command): void {
  program
    .command("list")
    .description("list the checks")
    .argument("[ids...]", "only these ids, globs or profiles")
    .option("--json", "print them as JSON")
    .action(async (ids: string[], flags: { json?: boolean }) => {
      (await import("../run/requirements.ts")).listRequirements(ids, flags.json);
    });
  program
    .command("explain")
    .description("show one requirement, with its level, its source and how it is checked")
    .argument("<id>", "a check's id, or a glob")
    .action(async (id: string) => {
      (await import("../run/requirements.ts")).explainRequirement(id);
    });
}
