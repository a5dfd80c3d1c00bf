import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { logLine } from "../../harness/report/log-text.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import type { SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { packageFile } from "../../mock-server/node/package-file.ts";
import { type RunFlags, runAndReport } from "../output/reporting.ts";
import { untilInterrupted } from "./interruption.ts";
import { ownCommand } from "./own-command.ts";

export type CheckFlags = RunFlags & SidecarOptions;

const DEMO_HEARTBEAT_MS = 100;

export const onWait = (message: string) => console.error(logLine(message));

export function runChecks(flags: CheckFlags, more: SidecarOptions): Promise<void> {
  return untilInterrupted((signal) =>
    runAndReport(flags, (options) => checkSidecar({ ...options, ...more, onWait, signal })),
  );
}

export async function runDemo(flags: CheckFlags): Promise<void> {
  const heartbeat = flags.heartbeat ?? DEMO_HEARTBEAT_MS;
  const cli = packageFile("dist/bin/ucl-conformance.js");
  const words = [process.execPath, cli, "mock", "--heartbeat", String(heartbeat)];
  const start = process.platform === "win32" ? words.map((word) => `"${word}"`).join(" ") : shellCommand(words);
  const cwd = await mkdtemp(join(tmpdir(), "ucl-demo-"));
  const command = [...ownCommand(), "demo"];
  try {
    await runChecks({ ...flags, heartbeat }, { start, cwd, builtIn: "the mock sidecar", command });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
