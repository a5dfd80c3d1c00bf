import { format } from "node:util";
import { vi } from "vitest";
import { couldNotTest } from "../../bin/output/could-not-test.ts";
import { createProgram } from "../../bin/program.ts";
import { CLI, UNSET } from "./cli.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Runs a command in this process, and gives what `cli` would. It takes the process over, so only one runs at a time. */
export async function command(args, { cwd = ".", env = {} } = {}) {
  const printed = { stdout: "", stderr: "", all: "" };
  const printTo = (name) => (text, flushed) => {
    printed[name] += text;
    printed.all += text;
    flushed?.();
    return true;
  };
  const spies = Object.entries({ stdout: "log", stderr: "error" }).flatMap(([name, method]) => [
    vi.spyOn(process[name], "write").mockImplementation(printTo(name)),
    vi.spyOn(console, method).mockImplementation((...parts) => printTo(name)(`${format(...parts)}\n`)),
  ]);
  const before = {
    cwd: process.cwd(),
    argv: process.argv,
    listeners: SIGNALS.flatMap((name) => process.listeners(name)),
  };
  for (const [name, value] of Object.entries({ ...UNSET, ...env })) vi.stubEnv(name, value);
  process.chdir(cwd);
  process.argv = [process.execPath, CLI, ...args];
  try {
    const program = createProgram();
    const exitCode = await program.parseAsync().then(
      () => process.exitCode ?? 0,
      (error) => (error.exitCode === 0 ? 0 : couldNotTest(error, program).then(() => 2)),
    );
    const texts = Object.entries(printed).map(([name, text]) => [name, text.replace(/\n$/, "")]);
    return { exitCode, ...Object.fromEntries(texts) };
  } finally {
    for (const spy of spies) spy.mockRestore();
    vi.unstubAllEnvs();
    process.chdir(before.cwd);
    Object.assign(process, { argv: before.argv, exitCode: undefined });
    for (const name of SIGNALS)
      for (const listener of process.listeners(name))
        if (!before.listeners.includes(listener)) process.off(name, listener);
  }
}
