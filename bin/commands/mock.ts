import { type Command, InvalidArgumentError, Option } from "commander";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { integer, list, milliseconds, path, seed } from "./flags.ts";

const port = integer(0, 65_535);

function origins(text: string, earlier: string[] = []): string[] {
  const added = list(text).map((origin) => {
    if (/^(null|file:\/\/\/?)$/i.test(origin)) return origin.toLowerCase().replace("///", "//");
    // A scheme of an app's own, such as tauri://localhost, has no `origin` in a URL.
    const [, bare] = /^([a-z][\w+.-]*:\/\/[^\s/*]+)\/?$/i.exec(origin) ?? [];
    if (!bare)
      throw new InvalidArgumentError(
        "It must be an origin, such as https://app.example:8443, tauri://localhost, file:// or null.",
      );
    return bare.toLowerCase();
  });
  return [...earlier, ...added];
}

export function addMockCommands(program: Command): void {
  program
    .command("mock")
    .description("run a sidecar with no agent behind it")
    .argument("[scenario]", `a YAML, JSON, TS or JS file, or one of ${BUILT_IN_SCENARIOS.join(", ")}`)
    .option("--port <port>", "the sidecar's port (default: a free one)", port)
    .option("--control-port <port>", "the port of the control API and the inspector (default: a free one)", port)
    .option("--token <token>", "the token (default: a new one on every start)")
    .option("--cwd <dir>", "the project folder, which gets .workflow/gui.json", path, ".")
    .option("--heartbeat <ms>", "the time between heartbeats on a stream (default: 15000)", milliseconds)
    .addOption(new Option("--like <server>", "take on the quirks of a real server").choices(["pi"]))
    .addOption(new Option("--cors <origin>", "grant CORS to this origin too").argParser(origins).conflicts("like"))
    .option("--seed <n>", "make ids repeat from run to run", seed)
    .addOption(
      new Option("--clock <kind>", "a manual clock moves only through the control API").choices(["system", "manual"]),
    )
    .option("--no-watch", "do not take up edits of the scenario's files")
    .action(async (scenario, flags) => (await import("../run/mock.ts")).runMock(scenario, flags));

  program
    .command("record")
    .description("stand in front of a real sidecar, and save what passes as a scenario for the mock")
    .argument("[target]", "the sidecar: its URL, its gui.json or its project folder", ".")
    .requiredOption("--out <file>", "the scenario to write: .yaml, .yml or .json", path)
    .option("--port <port>", "the proxy's port (default: a free one)", port)
    .option("--cwd <dir>", "a folder that gets a .workflow/gui.json for the proxy", path)
    .option("--token <token>", "the sidecar's token, if the target lacks it (or set UCL_TOKEN)")
    .option("--allow-remote", "let the target be a host outside loopback")
    .action(async (target, flags) => (await import("../run/record.ts")).runRecord(target, flags));
}
