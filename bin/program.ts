// Command modules only declare their flags, and import their work when run, so that --help starts fast.
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addCheckCommands } from "./commands/check.ts";
import { addClientCommand } from "./commands/client.ts";
import { addConversationCommands } from "./commands/conversation.ts";
import { addMockCommand } from "./commands/mock.ts";
import { addRecordCommand } from "./commands/record.ts";
import { addRequirementCommands } from "./commands/requirements.ts";

export function createProgram(): Command {
  const program = new Command("ucl-conformance").version(manifest.version).enablePositionalOptions().exitOverride();
  // The parser's messages quote what was typed, which may hold a token. `couldNotTest` prints them without it.
  program.configureOutput({ outputError: () => {} });
  addCheckCommands(program);
  addClientCommand(program);
  addRequirementCommands(program);
  addConversationCommands(program);
  addMockCommand(program);
  addRecordCommand(program);
  return program;
}
