import { basename, resolve } from "node:path";
import { logLine } from "../../harness/report/log-text.ts";
import { resolveTarget, type TargetOptions } from "../../harness/sidecar/target.ts";
import { plural, shellCommand } from "../../harness/text/words.ts";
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
  const onKept = (copy: string) => say(`What was in ${out} is kept as ${copy}`);
  const recording = await startRecording({ origin, token, out, port, cwd, onWarning, onKept });
  // The handlers stay on, so that a second Ctrl-C cannot cut the last save short.
  const interrupted = new Promise<void>((done) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => done());
  });

  say(`Recording ${origin} to ${out}. Ctrl-C ends it.`);
  say(`Point the GUI at ${recording.origin} with the sidecar's token`);
  if (recording.discoveryPath) say(`or at ${recording.discoveryPath}`);

  const cause = await Promise.race([interrupted, recording.ended]);
  if (cause) say(`The sidecar is gone. ${cause}.`);
  const { tools, calls, events, limit } = await recording.stop();
  say(`Saved ${plural(tools, "tool")}, ${plural(calls, "call")} and ${plural(events, "event")}. To play them:`);
  say(`  ${shellCommand(["ucl-conformance", "mock", out])}`);
  if (limit) {
    throw new UserError(
      `Recording stopped at the limit of ${limit}.`,
      "What came before is saved. Record the rest to another file.",
    );
  }
  // A read of a sidecar that hangs may still be waiting.
  process.exit(0);
}
