import { type Command, Option } from "commander";
import type { ClientFlags } from "../run/client.ts";
import { addSelectionFlags, integer, milliseconds, path, seed } from "./flags.ts";
import { addReportFlags } from "./report-flags.ts";

const EXAMPLES = `
Examples:
  ucl-conformance client --exec "python3 driver.py"
  ucl-conformance client --page "http://localhost:5173/?sidecar={url}"
  ucl-conformance client --page http://localhost:5173/ --cwd .`;

export function addClientCommand(program: Command): void {
  const exec = new Option("--exec <command>", "a driver around the client, run through the shell for each check");
  const client = program
    .command("client")
    .description("play the sidecar for a client or a GUI, and test it")
    .addOption(exec.conflicts(["page", "cwd", "port", "token"]))
    .option("--page <url>", "a running GUI, opened in Chromium; {url} in it stands for the sidecar's URL")
    .option("--cwd <dir>", "for a page: the project folder that gets .workflow/gui.json", path)
    .option("--port <port>", "for a page: the port at which it looks for the sidecar", integer(1, 65_535))
    .option("--token <token>", "for a page: the token that it sends")
    .option("--seed <n>", "repeat the random stories of an earlier run", seed)
    .option("--slow", "also a long outage, a long call and more random stories")
    .option(
      "--timeout <ms>",
      "how long a step may take, beyond the 5 s that a client may wait (default: 5000)",
      milliseconds,
    )
    .option("--start-timeout <ms>", "how long a driver or a page may take to start (default: 20000)", milliseconds)
    .addHelpText("after", EXAMPLES);
  addReportFlags(addSelectionFlags(client)).action(async (flags: ClientFlags) => {
    await (await import("../run/client.ts")).runClient(flags);
  });
}
