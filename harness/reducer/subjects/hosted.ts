import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { UserError } from "../../../specs/user-error.ts";
import type { ExportName } from "../law.ts";
import { Violation } from "../violation.ts";
import { Child, NoAnswer } from "./child.ts";
import type { Greeting, Request } from "./host.ts";
import { Session, START_ALLOWANCE_MS } from "./session.ts";
import { firstFailure, missingExport, type Subject } from "./subject.ts";

// Found through the package, so that it is the built file also when this one runs from source.
const MANIFEST = createRequire(import.meta.url).resolve("ucl-conformance/package.json");
const HOST = join(MANIFEST, "../dist/harness/reducer/subjects/host.js");

/** Judges the module at a path, in a process of its own. */
export async function hostedSubject(path: string, timeoutMs: number, signal?: AbortSignal): Promise<Subject> {
  if (!existsSync(path)) {
    throw new UserError(`There is no file ${path}.`, "Give the path of a JS or TS module, or a command with --exec.");
  }
  let exported: ExportName[] = [];
  const spawn = () => new Child([process.execPath, "--max-old-space-size=1024", HOST, path], signal);
  const session = new Session("The module", spawn, async (child) => {
    const line = await child.ask(undefined, timeoutMs + START_ALLOWANCE_MS).catch((error) => {
      if (!(error instanceof NoAnswer)) throw error;
      const hint = `${error.stderr}\nImporting the module must only define its exports.`.trim();
      throw new UserError(`Cannot load ${path}: it ${error.message}.`, hint);
    });
    const greeting: Greeting = JSON.parse(line);
    if ("error" in greeting) throw new UserError(greeting.error, greeting.hint);
    exported = greeting.exported;
  });

  await session.open();
  return {
    obstacle: async (law) => missingExport(law, exported),
    // All logs go in one request, as a trip to the host costs more than most logs do.
    judge: ({ id }, logs, timeoutMs, meanwhile) =>
      firstFailure(logs, async (_, index) => {
        const request = index === 0 ? JSON.stringify({ id, logs } satisfies Request) : undefined;
        const evidence = JSON.parse(await session.exchange((child) => child.ask(request, timeoutMs)));
        if (evidence) throw new Violation(evidence);
        // The host now has the whole request, and no time-out is running.
        if (index === 0) meanwhile?.();
      }),
    close: () => session.close(),
  };
}
