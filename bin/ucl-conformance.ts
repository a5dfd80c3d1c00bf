#!/usr/bin/env node
// Command modules only declare their flags, and import their work when run, so that --help starts fast.
import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { addCheckCommands } from "./commands/check.ts";
import { addClientCommand } from "./commands/client.ts";
import { addConversationCommands } from "./commands/conversation.ts";
import { addMockCommand } from "./commands/mock.ts";
import { addRecordCommand } from "./commands/record.ts";
import { addRequirementCommands } from "./commands/requirements.ts";

let exiting: Promise<never> | undefined;

function exitWith(error: unknown): Promise<never> {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit(0);
  exiting ??= import("./output/could-not-test.ts").then(({ couldNotTest }) => couldNotTest(error, program));
  return exiting;
}

// Node's own exit code for a crash is 1, which would read as a verdict.
process.on("uncaughtException", exitWith);
// A reader such as `head` may leave early. The run goes on, for its reports and its exit code.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// Past a limit on file size, a write should fail with its cause. The signal would end the process without a word.
process.on("SIGXFSZ", () => {});

const program = new Command("ucl-conformance").version(manifest.version).enablePositionalOptions().exitOverride();
// The parser's messages quote what was typed, which may hold a token. `exitWith` prints them without it.
program.configureOutput({ outputError: () => {} });
addCheckCommands(program);
addClientCommand(program);
addRequirementCommands(program);
addConversationCommands(program);
addMockCommand(program);
addRecordCommand(program);
await program.parseAsync().catch(exitWith);
