import type { Command } from "commander";
import { integer, path } from "./flags.ts";

export function addRecordCommand(program: Command): void {
  program
    .command("record")
    .description("stand in front of a real sidecar, and save what passes as a scenario for the mock")
    .argument("[target]", "the sidecar: its URL, its gui.json or its project folder", ".")
    .requiredOption("--out <file>", "the scenario to write: .yaml, .yml or .json", path)
    .option("--port <port>", "the proxy's port (default: a free one)", integer(0, 65_535))
    .option("--cwd <dir>", "a folder that gets a .workflow/gui.json for the proxy", path)
    .option("--token <token>", "the sidecar's token, if the target lacks it (or set UCL_TOKEN)")
    .option("--allow-remote", "let the target be a host outside loopback")
    .action(async (target, flags) => (await import("../run/record.ts")).runRecord(target, flags));
}
