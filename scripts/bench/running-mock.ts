import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { execaNode } from "execa";
import { discoveryPathIn } from "../../io/discovery-file.ts";

export const CLI = resolve("dist/bin/ucl-conformance.js");

/** Runs the mock as a process for as long as `use` takes, and gives it the mock's project folder. */
export async function withRunningMock<T>(flags: string[], use: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "ucl-mock-"));
  const mock = execaNode(CLI, ["mock", "--cwd", folder, ...flags], { reject: false });
  try {
    for (let tries = 0; tries < 1000 && !existsSync(discoveryPathIn(folder)); tries++) await pause(20);
    return await use(folder);
  } finally {
    mock.kill();
    await mock;
    rmSync(folder, { recursive: true });
  }
}
