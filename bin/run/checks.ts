import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import { logLine } from "../../harness/report/log-text.ts";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import type { Probe, SidecarOptions } from "../../harness/sidecar/run/options.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { packageFile } from "../../mock-server/node/package-file.ts";
import type { SidecarProfile } from "../../specs/report.ts";
import { UserError } from "../../specs/user-error.ts";
import type { SelectionFlags } from "../commands/flags.ts";
import type { ReportFlags } from "../commands/report-flags.ts";
import { couldNotTest } from "../output/could-not-test.ts";
import { reportFilesOf, STANDARD_OUTPUT } from "../output/report-files.ts";
import { runAndReport } from "../output/reporting.ts";
import { checkFailedFirst, failedIn } from "../watch/failed-first.ts";
import type { WatchedRun } from "../watch/index.ts";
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

function optionsOf(flags: CheckFlags): SidecarOptions {
  const times = { heartbeatMs: flags.heartbeat, timeoutMs: flags.timeout, startTimeoutMs: flags.startTimeout };
  return { ...flags, ...times, command: ownCommand(), onWait: (message) => console.error(logLine(message)) };
}

function run(flags: CheckFlags, more: SidecarOptions): Promise<void> {
  return untilInterrupted((signal) =>
    runAndReport(flags, (reporting) => checkSidecar({ ...optionsOf(flags), ...more, ...reporting, signal })),
  );
}

async function watch(flags: CheckFlags, target: string | undefined, program: Command): Promise<void> {
  if (flags.start === undefined) {
    throw new UserError("--watch goes with --start.", "Each save needs a new start of the sidecar.");
  }
  const { runOnEachSave } = await import("../watch/index.ts");
  let failed: string[] = [];
  async function once({ signal, answered, ended }: WatchedRun): Promise<void> {
    const report = await runAndReport(flags, (reporting, screen) =>
      checkFailedFirst(failed, { ...optionsOf(flags), target, ...reporting, signal }, screen, answered).finally(ended),
    );
    failed = failedIn(report);
  }
  const onError = (error: unknown) => couldNotTest(error, program);
  const reports = reportFilesOf(flags).map(({ path }) => path);
  const watching = {
    reports,
    run: once,
    onError,
    say: reports.includes(STANDARD_OUTPUT) ? console.error : console.log,
  };
  await untilInterrupted((signal) => runOnEachSave(flags.cwd ?? ".", signal, watching));
}

export function runChecks(target: string | undefined, flags: CheckFlags, program: Command): Promise<void> {
  return flags.watch ? watch(flags, target, program) : run(flags, { target });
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
