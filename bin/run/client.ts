import { type ClientSubject, checkClient, type PageTarget } from "../../harness/client/index.ts";
import { UserError } from "../../specs/user-error.ts";
import { type RunFlags, runAndReport } from "../output/reporting.ts";
import { untilInterrupted } from "./interruption.ts";

export interface ClientFlags extends RunFlags, Partial<PageTarget> {
  exec?: string;
}

function subjectOf({ exec, page, cwd, port, token }: ClientFlags): ClientSubject {
  if (exec) return { exec };
  if (page) return { page, cwd, port, token };
  throw new UserError("Give either --exec or --page.", '"ucl-conformance client --help" shows an example of each.');
}

export function runClient(flags: ClientFlags): Promise<void> {
  return untilInterrupted((signal) =>
    runAndReport(flags, (options) => checkClient(subjectOf(flags), { ...options, signal })),
  );
}
