import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { UserError } from "../../../specs/user-error.ts";
import type { ExportName } from "../law.ts";
import { evidenceIn } from "../violation.ts";
import { Child, NoAnswer, Session, START_ALLOWANCE_MS } from "./child.ts";
import type { Answer, Greeting, Request } from "./host.ts";
import { type Hosting, missingExport, type Subject } from "./subject.ts";

// Found through the package, so that it is the built file also when this one runs from source.
const MANIFEST = createRequire(import.meta.url).resolve("ucl-conformance/package.json");
const HOST = join(MANIFEST, "../dist/harness/reducer/subjects/host.js");
/** The laws make much short-lived garbage, and a large nursery collects it far less often. */
const HEAP = ["--max-old-space-size=1024", "--min-semi-space-size=16", "--max-semi-space-size=16"];

/** Judges the module at a path, in a process of its own. */
export async function hostedSubject(path: string, { timeoutMs, signal, afterwards }: Hosting): Promise<Subject> {
  if (!existsSync(path)) {
    throw new UserError(`There is no file ${path}.`, "Give the path of a JS or TS module, or a command with --exec.");
  }
  let exported: ExportName[] = [];
  const spawn = () => new Child([process.execPath, ...HEAP, HOST, path], signal);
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

  afterwards(() => session.close());
  await session.open();
  return {
    obstacle: async (law) => missingExport(law, exported),
    async judge({ id }, logs, timeoutMs) {
      for (const [index, events] of logs.entries()) {
        const request = index === 0 ? JSON.stringify({ id, logs } satisfies Request) : undefined;
        const asking = session.exchange((child) => child.ask(request, timeoutMs));
        const evidence: Answer = await asking.then(JSON.parse, evidenceIn);
        if (evidence) return { events, evidence };
      }
      return undefined;
    },
  };
}
