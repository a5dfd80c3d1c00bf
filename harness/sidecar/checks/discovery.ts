import { isAlive } from "../../../io/process-table.ts";
import { discoveryShapeProblems, discoveryUrlProblems } from "../../../specs/protocol/discovery.ts";
import { clip, HeldUp, NotRun, show } from "../../runner/outcomes.ts";
import { SHOWN_CHARACTERS } from "../http/limits.ts";
import { describeProblems, expectEqual, expectFields, expectThat, relyingOn } from "../steps/expect.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import type { Discovery } from "../target.ts";
import type { Check } from "./check.ts";

/** The file in the place of an exchange. */
export function shownFile({ path, text }: Discovery) {
  return { exchange: () => ({ request: `read ${path}`, response: clip(text, SHOWN_CHARACTERS) }) };
}

function expectPrivate(file: Discovery): void {
  if (process.platform === "win32") throw new NotRun("File modes can be judged only on POSIX.");
  expectEqual("The mode of the discovery file", `0${file.mode.toString(8)}`, "0600", shownFile(file));
}

/** What a discovery file must keep to, by the id of its check. */
export const FILE_RULES: Record<string, (file: Discovery, s: Sidecar) => void | Promise<void>> = {
  "discovery.shape": ({ fields }) => {
    const problems = discoveryShapeProblems(fields);
    expectThat(problems.length === 0, `In the discovery file, ${describeProblems(problems)}.`);
  },
  "discovery.urls": ({ fields }) => {
    const problems = discoveryUrlProblems(fields);
    expectThat(problems.length === 0, `In the discovery file, ${describeProblems(problems)}.`);
    const comparable = [typeof fields.port, typeof fields.token, typeof fields.url, typeof fields.eventsUrl].join();
    if (comparable !== "number,string,string,string")
      throw new HeldUp("discovery.shape", "The file lacks its port, its token or a URL.");
  },
  "discovery.mode": expectPrivate,
  "discovery.pid": ({ fields: { pid } }) => {
    expectThat(isAlive(pid), `The file's pid, ${show(pid)}, is no live process.`, { reliesOn: ["discovery.shape"] });
  },
  "discovery.session-id": async (file, s) => {
    const health = await s.get("/health");
    const { sessionId } = file.fields;
    await relyingOn(["discovery.shape", "health.shape"], () =>
      expectEqual("The file's sessionId", sessionId, expectFields(health).sessionId, shownFile(file), health),
    );
  },
};

export const FILE_CHECKS: Check[] = Object.entries(FILE_RULES).map(([id, judge]) => ({
  id,
  needs: ["discovery"],
  plain: true,
  async run(s) {
    if (!s.run.discovery) throw new Error(`${id} ran with no discovery file`);
    s.trail.last = shownFile(s.run.discovery);
    await judge(s.run.discovery, s);
  },
}));
