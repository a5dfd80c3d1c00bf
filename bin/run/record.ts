import { basename, resolve } from "node:path";
import { findingLine } from "../../harness/report/details.ts";
import { logLine } from "../../harness/report/log-text.ts";
import { resolveTarget, type TargetOptions } from "../../harness/sidecar/target.ts";
import { plural, shellCommand } from "../../harness/text/words.ts";
import { checkScenarioFile } from "../../mock-server/node/scenario-file.ts";
import { startRecording } from "../../mock-server/record/index.ts";
import { GUI_DISCOVERY_FILENAME } from "../../specs/protocol/contract.ts";
import { UserError } from "../../specs/user-error.ts";

interface RecordFlags extends TargetOptions {
  out: string;
  port?: number;
  cwd?: string;
}

const say = (line: string) => console.log(logLine(line));

export async function runRecord(given: string, flags: RecordFlags): Promise<void> {
  const { out, port, cwd } = flags;
  const { origin, token, discovery } = resolveTarget(given, flags);
  if (!token) throw new UserError("The target has no token.", "Add ?session=TOKEN or --token, or set UCL_TOKEN.");
  if (basename(out) === GUI_DISCOVERY_FILENAME || resolve(out) === discovery?.path) {
    throw new UserError(`--out ${out} would overwrite a discovery file.`, "Give the scenario another name.");
  }

  const onWarning = (message: string) => console.error(logLine(`warning: ${message}`));
  const recording = await startRecording({ origin, token, out, port, cwd, onWarning });
  // The handlers stay on, so that a second Ctrl-C cannot cut the last save short.
  const interrupted = new Promise<void>((done) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => done());
  });

  say(`Recording ${origin} to ${out}. Ctrl-C ends it.`);
  say(`Point the GUI at ${process.stdout.isTTY ? recording.url : `${recording.origin} with the sidecar's token`}`);
  if (recording.discoveryPath) say(`or at ${recording.discoveryPath}`);

  const cause = await Promise.race([interrupted, recording.lost]);
  if (cause) say(`The sidecar is gone. ${cause}.`);
  const { tools, calls, effects } = await recording.stop();
  for (const finding of await checkScenarioFile(out)) onWarning(`the mock will refuse ${findingLine(finding)}`);
  const events = effects.filter((effect) => "event" in effect).length;
  say(
    `Saw ${plural(tools.size, "tool")}, ${plural(calls.length, "call")} and ${plural(events, "event")}. To play them:`,
  );
  say(`  ${shellCommand(["ucl-conformance", "mock", out])}`);
  // A read of a sidecar that hangs may still be waiting.
  process.exit(0);
}
