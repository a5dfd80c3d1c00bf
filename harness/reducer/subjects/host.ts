// The process in which a user's module is judged, so that a hang, an exit or a crash there ends nothing else.
// It answers on descriptor 3, which leaves standard output to the module.
import { Socket } from "node:net";
import { resolve } from "node:path";
import { createJiti } from "jiti";
import { UserError } from "../../../specs/user-error.ts";
import { lineBatches } from "../../text/lines.ts";
import type { ExportName, Log } from "../law.ts";
import { lawWithId } from "../topics/index.ts";
import type { Evidence } from "../violation.ts";
import { describeThrow, moduleSubject } from "./module.ts";
import type { Subject } from "./subject.ts";

export type Greeting = { exported: ExportName[] } | { error: string; hint?: string };
/** It gets one answer for each log, up to the first that breaks the law. */
export type Request = { id: string; logs: Log[] };

const [path = ""] = process.argv.slice(2);
const answers = new Socket({ fd: 3, readable: false });
/** An answer has left before the next log is tried, so that a hang is blamed on the right one. */
const answer = (value: Greeting | Evidence | null) =>
  new Promise((written) => answers.write(`${JSON.stringify(value)}\n`, written));

async function load(): Promise<Subject | undefined> {
  try {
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

const subject = await load();
for await (const lines of lineBatches(process.stdin, Infinity)) {
  for (const line of lines) {
    const { id, logs }: Request = JSON.parse(line);
    for (const events of logs) {
      const failure = await subject?.judge(lawWithId(id), [events], Infinity);
      await answer(failure?.evidence ?? null);
      if (failure) break;
    }
  }
}
// The module may have left a timer behind.
process.exit();
