// The process in which a user's module is judged, so that a hang, an exit or a crash there ends nothing else.
// It answers on descriptor 3, which leaves standard output to the module.
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { resolve } from "node:path";
import { setFlagsFromString } from "node:v8";
import { UserError } from "../../../specs/user-error.ts";
import { lineBatches } from "../../text/lines.ts";
import type { ExportName, Log } from "../law.ts";
import { lawWithId } from "../topics/index.ts";
import type { Evidence } from "../violation.ts";
import { describeThrow, moduleSubject } from "./module.ts";
import type { Subject } from "./subject.ts";

export type Greeting = { exported: ExportName[] } | { error: string; hint?: string };
export type Request = { id: string; logs: Log[] };
/** Each log of a request gets one, up to the first that breaks the law. */
export type Answer = Evidence | null;

// The run is over before deep inlining pays for its compiling. On the command line, a flag that V8 drops would be fatal.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");

const [path = ""] = process.argv.slice(2);
const answers = new Socket({ fd: 3, readable: false });
/** An answer has left before the next log is tried, which may hang. */
const answer = (value: Greeting | Answer) =>
  new Promise((written) => answers.write(`${JSON.stringify(value)}\n`, written));

async function load(): Promise<Subject | undefined> {
  try {
    // Importing it would first scan all of its source for exports.
    const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
    const jiti = createJiti(resolve(path), { fsCache: false, interopDefault: false, tsconfigPaths: true, jsx: true });
    const subject = moduleSubject(Object(await jiti.import(resolve(path))), path);
    await answer({ exported: subject.exported });
    return subject;
  } catch (error) {
    if (error instanceof UserError) await answer({ error: error.message, hint: error.hint });
    else await answer({ error: `Cannot load ${path}: ${describeThrow(error)}` });
    return undefined;
  }
}

async function judge(subject: Subject | undefined, { id, logs }: Request): Promise<void> {
  const law = lawWithId(id);
  for (const events of logs) {
    const failure = await subject?.judge(law, [events], Infinity);
    await answer(failure?.evidence ?? null);
    if (failure) return;
  }
}

const subject = await load();
for await (const lines of lineBatches(process.stdin, Infinity)) {
  for (const line of lines) await judge(subject, JSON.parse(line));
}
// The module may have left a timer behind.
process.exit();
