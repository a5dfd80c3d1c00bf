import type { Command } from "commander";
import { integer, milliseconds } from "../flags.ts";

export function addMockCommand(program: Command): void {
  program
    .command("mock")
    .description("run a sidecar with no agent behind it")
    .option("--port <port>", "the sidecar's port (default: a free one)", integer(0, 65_535))
    .option("--token <token>", "the token (default: a new one on every start)")
    .option("--cwd <dir>", "the project folder, which gets .workflow/gui.json", ".")
    .option("--heartbeat <ms>", "the time between heartbeats on a stream", milliseconds)
    .action(async (flags) => (await import("../run-mock.ts")).runMock(flags));
}
