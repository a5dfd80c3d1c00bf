// The `mock` command as a user starts it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requestHealth, TOKEN } from "./mock-load.ts";
import { CLI } from "./running-mock.ts";

export async function withMockProcess<T>(args: string[], use: (port: number) => Promise<T>): Promise<T> {
  const cwd = mkdtempSync(join(tmpdir(), "ucl-bench-"));
  const child = spawn(process.execPath, [CLI, "mock", ...args, "--token", TOKEN], { cwd, stdio: [0, "pipe", 2] });
  const exited = once(child, "exit");
  try {
    // It prints once it listens. Polling the port instead would take CPU from a start that is being timed.
    for await (const text of child.stdout ?? []) return await use(Number(/127\.0\.0\.1:(\d+)/.exec(text)?.[1]));
    throw new Error("The mock did not start");
  } finally {
    child.kill();
    await exited;
    rmSync(cwd, { recursive: true });
  }
}

export function timeToFirstAnswer(...args: string[]): Promise<number> {
  const start = performance.now();
  return withMockProcess(args, async (port) => {
    await requestHealth(port, 1, 1);
    return performance.now() - start;
  });
}

/** From the spawn of `node -e` to its exit. */
export async function timeOfNode(code: string, ...args: string[]): Promise<number> {
  const start = performance.now();
  const [exitCode] = await once(spawn(process.execPath, ["-e", code, ...args], { stdio: "inherit" }), "exit");
  if (exitCode !== 0) throw new Error(`The baseline failed: ${code}`);
  return performance.now() - start;
}
