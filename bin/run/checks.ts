import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { logLine } from "../../harness/report/log-text.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import type { Probe, SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { packageFile } from "../../mock-server/node/package-file.ts";
import type { SidecarProfile } from "../../specs/report.ts";
import type { SelectionFlags } from "../commands/flags.ts";
import type { ReportFlags } from "../commands/report-flags.ts";
import { runAndReport } from "../output/reporting.ts";
import { untilInterrupted } from "./interruption.ts";
import { ownCommand } from "./own-command.ts";

export interface RunFlags extends SelectionFlags, ReportFlags {
  require?: SidecarProfile[];
  seed?: number;
  slow?: boolean;
  timeout?: number;
  heartbeat?: number;
}

export interface CheckFlags extends RunFlags {
  token?: string;
  start?: string;
  cwd?: string;
  startTimeout?: number;
  probe?: Probe[];
  watch?: boolean;
  allowRemote?: boolean;
}

const DEMO_HEARTBEAT_MS = 100;

export function optionsOf(flags: CheckFlags): SidecarOptions {
  const times = { heartbeatMs: flags.heartbeat, timeoutMs: flags.timeout, startTimeoutMs: flags.startTimeout };
  return { ...flags, ...times, command: ownCommand(), onWait: (message) => console.error(logLine(message)) };
}

function run(flags: CheckFlags, more: SidecarOptions): Promise<void> {
  return untilInterrupted((signal) =>
    runAndReport(flags, (reporting) => checkSidecar({ ...optionsOf(flags), ...more, ...reporting, signal })),
  );
}

export function runChecks(target: string | undefined, flags: CheckFlags): Promise<void> {
  return run(flags, { target });
}

export async function runDemo(flags: RunFlags): Promise<void> {
  const heartbeat = flags.heartbeat ?? DEMO_HEARTBEAT_MS;
  const words = [
    process.execPath,
    packageFile("dist/bin/ucl-conformance.js"),
    "mock",
    "--heartbeat",
    String(heartbeat),
  ];
  const start = process.platform === "win32" ? words.map((word) => `"${word}"`).join(" ") : shellCommand(words);
  const cwd = await mkdtemp(join(tmpdir(), "ucl-demo-"));
  try {
    await run({ ...flags, heartbeat }, { start, cwd, builtIn: "the mock sidecar", command: [...ownCommand(), "demo"] });
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
