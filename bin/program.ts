// Command modules only declare their flags, and import their work when run, so that --help starts fast.
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addCheckCommands, addRequirementCommands } from "./commands/check.ts";
import { addClientCommand } from "./commands/client.ts";
import { addConversationCommands } from "./commands/conversation.ts";
import { addMockCommands } from "./commands/mock.ts";

export function createProgram(): Command {
  const program = new Command("ucl-conformance").version(manifest.version).enablePositionalOptions().exitOverride();
  // The parser's messages quote what was typed, which may hold a token. `couldNotTest` prints them without it.
  program.configureOutput({ outputError: () => {} });
  addCheckCommands(program);
  addClientCommand(program);
  addRequirementCommands(program);
  addConversationCommands(program);
  addMockCommands(program);
  return program;
}
