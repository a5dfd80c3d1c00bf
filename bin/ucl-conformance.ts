#!/usr/bin/env node
import { CommanderError } from "commander";
import { createProgram } from "./program.ts";

const program = createProgram();
const COULD_NOT_TEST = 2;
let exiting: Promise<void> | undefined;

function exitWith(error: unknown): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) process.exit(0);
  exiting ??= import("./output/could-not-test.ts")
    .then(({ couldNotTest }) => couldNotTest(error, program))
    .finally(() => process.exit(COULD_NOT_TEST));
  return exiting;
}

// Node's own exit code for a crash is 1, which would read as a verdict.
process.on("uncaughtException", exitWith);
// A reader such as `head` may leave early. The run goes on, for its reports and its exit code.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// Past a limit on file size, a write should fail with its cause. The signal would end the process without a word.
process.on("SIGXFSZ", () => {});

await program.parseAsync().catch(exitWith);
