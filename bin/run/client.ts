import { type ClientSubject, checkClient } from "../../harness/client/index.ts";
import { UserError } from "../../specs/user-error.ts";
import type { SelectionFlags } from "../commands/flags.ts";
import type { ReportFlags } from "../commands/report-flags.ts";
import { runAndReport } from "../output/reporting.ts";
import { untilInterrupted } from "./interruption.ts";
import { ownCommand } from "./own-command.ts";

export interface ClientFlags extends SelectionFlags, ReportFlags {
  exec?: string;
  page?: string;
  cwd?: string;
  port?: number;
  token?: string;
  seed?: number;
  slow?: boolean;
  timeout?: number;
  startTimeout?: number;
}

function subjectOf({ exec, page, cwd, port, token }: ClientFlags): ClientSubject {
  if (exec) return { exec };
  if (page) return { page, cwd, port, token };
  throw new UserError("Give either --exec or --page.", '"ucl-conformance client --help" shows an example of each.');
}

export function runClient(flags: ClientFlags): Promise<void> {
  const options = { ...flags, timeoutMs: flags.timeout, startTimeoutMs: flags.startTimeout, command: ownCommand() };
  return untilInterrupted((signal) =>
    runAndReport(flags, (reporting) => checkClient(subjectOf(flags), { ...options, ...reporting, signal })),
  );
}
