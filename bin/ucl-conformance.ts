#!/usr/bin/env node
// Command modules only declare their flags, and import their work when run, so that --help starts fast.
import { Command, CommanderError } from "commander";
import { logLine } from "../harness/report/log-text.ts";
import manifest from "../package.json" with { type: "json" };
import { messageOf, UserError } from "../specs/user-error.ts";
import { addCheckCommands } from "./commands/check.ts";
import { addConversationCommands } from "./commands/conversation.ts";
import { addMockCommand } from "./commands/mock.ts";
import { addRecordCommand } from "./commands/record.ts";
import { addRequirementCommands } from "./commands/requirements.ts";

const COULD_NOT_TEST = 2;

function exitWith(error: unknown): never {
  if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : COULD_NOT_TEST);
  const lines =
    error instanceof UserError
      ? [...error.message.split("\n"), ...(error.hint?.split("\n") ?? [])]
      : [`a fault in ucl-conformance itself: ${messageOf(error)}`, "Set UCL_DEBUG=1 to see where."];
  if (process.env.UCL_DEBUG && error instanceof Error) lines.push(...(error.stack?.split("\n") ?? []));
  console.error(`error: ${lines.map(logLine).join("\n  ")}`);
  process.exit(COULD_NOT_TEST);
}

// Node's own exit code for a crash is 1, which would read as a verdict.
process.on("uncaughtException", exitWith);
// A reader such as `head` may leave early. The run goes on, for its reports and its exit code.
process.stdout.on("error", () => {});

const program = new Command("ucl-conformance").version(manifest.version).enablePositionalOptions().exitOverride();
addCheckCommands(program);
addRequirementCommands(program);
addConversationCommands(program);
addMockCommand(program);
addRecordCommand(program);
await program.parseAsync().catch(exitWith);
