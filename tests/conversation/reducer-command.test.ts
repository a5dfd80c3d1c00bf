import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { shellCommand } from "../../harness/text/words.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { paste } from "../support/paste.ts";

const OURS = JSON.stringify(pathToFileURL(join(ROOT, "dist/specs/conversation/index.js")).href);
/** As an endless loop would, without the work. */
const HANG = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)";
const APPEND = `(state, event) => event.kind === "turn" ? { ...state, turns: [...state.turns, event.turn] } : state`;

async function judge(files, args) {
  const cwd = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const run = await command(["reducer", "--seed", "1", ...args, "--json", "report.json"], { cwd });
  const path = join(cwd, "report.json");
  const checks = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).checks : [];
  return { ...run, cwd, checks, statusOf: (id) => checks.find((check) => check.id === id).status };
}

/** A module that is ours, but for what `trap` does first. */
const moduleWith = (trap) => `import * as ours from ${OURS};
  export function applyEvent(state, event) { ${trap}; return ours.applyEvent(state, event); }`;

/** A program that is ours, but for what `trap` does first. */
const programWith = (trap) => `import { createInterface } from "node:readline"; import { applyEvents } from ${OURS};
  for await (const line of createInterface({ input: process.stdin })) {
    const events = JSON.parse(line); const has = (kind) => events.some((event) => event.kind === kind);
    ${trap}; console.log(JSON.stringify(applyEvents(events)));
  }`;
const EXEC = ["--exec", "node program.mjs"];

function isAlive(pid) {
  try {
    // A zombie, which only waits for an init process to notice it, takes signals too.
    return process.kill(pid, 0) && !(existsSync("/proc") && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8")));
  } catch {
    return false;
  }
}

describe("a module", () => {
  test("passes every law when it is our own, in TypeScript", async () => {
    const { exitCode, checks } = await judge({}, [join(ROOT, "specs/conversation/index.ts"), "--strict"]);
    expect([exitCode, new Set(checks.map(({ status }) => status))]).toEqual([0, new Set(["pass"])]);
  });

  test.each([
    ["r.cjs", `module.exports = { applyEvent: ${APPEND} };`],
    [
      "r.js",
      `\ufeffexport default { step: ${APPEND},\r\n applyEvent(state, event) { return this.step(state, event); } };`,
    ],
    ["r.cjs", `exports.__esModule = true; exports.default = { applyEvent: ${APPEND} };`],
    ["r.mjs", `await 0; console.log("noise"); setInterval(() => {}, 9); export const applyEvent = ${APPEND};`],
    [
      "r.ts",
      `import type { A } from "absent"; import { B } from "./absent"; enum E { x } export const applyEvent: A<B> = ${APPEND};`,
    ],
  ])("loads as %s: %#", async (name, text) => {
    const { statusOf } = await judge({ [name]: text }, [name, "--only", "seq.absent,seq.insert"]);
    expect([statusOf("seq.absent"), statusOf("seq.insert")]).toEqual(["pass", "fail"]);
  });

  test.each([
    ["export const reduce = 1;", "r.mjs does not export applyEvent. It exports reduce."],
    ["export const applyEvent = 1;", "it is not a function"],
    ["export const = ;", "Cannot load r.mjs"],
    ['throw new Error("no config");', "Cannot load r.mjs: Error: no config"],
    ["process.exit(0);", "it exited with code 0"],
    [HANG, "it gave no answer"],
  ])("cannot be tested when it is %s", async (text, message) => {
    const run = await judge({ "r.mjs": text }, ["r.mjs", "--timeout", "1"]);
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
    expect(run.stderr).not.toMatch(/^\s+at /m);
  });

  test.each([
    ['throw new RangeError("no")', /^applyEvent threw RangeError: no \(r\.mjs:2\)$/],
    ["process.exit(0)", /exited with code 0/],
    [HANG, /no answer in 2000 ms/],
  ])("fails when a notice makes it %s", async (trap, message) => {
    const files = { "r.mjs": moduleWith(`if (event.kind === "notice") ${trap}`) };
    const { exitCode, checks } = await judge(files, ["r.mjs", "--only", "upsert.notice", "--timeout", "2000"]);
    expect(exitCode).toBe(1);
    expect(checks[0]).toMatchObject({
      message: expect.stringMatching(message),
      counterexample: expect.stringContaining("notice("),
    });
  });

  test("is blamed for the very log on which it exits, also one among many that pass", async () => {
    const files = { "r.mjs": moduleWith(`if (event.turn?.origin.kind === "replay") process.exit(3)`) };
    const { checks } = await judge(files, ["r.mjs", "--only", "model.agrees"]);
    expect(checks[0].counterexample).toContain("kind: 'replay'");
  });

  test("fails again under the command that its failure gives", async () => {
    const { cwd, checks, stdout } = await judge({ "my r.mjs": `export const applyEvent = ${APPEND}` }, [
      "my r.mjs",
      "--only",
      "seq.*",
    ]);
    const [{ repeat, counterexample }] = checks;
    expect(stdout).toMatch(/input +[ab]@\S+, [ab]@/);
    const again = await paste(repeat, { cwd });
    expect(again).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(counterexample) });
  });
});

describe("a program", () => {
  test("passes when it is the Python example", async () => {
    const command = shellCommand(["python3", join(ROOT, "fixtures/python-reducer/reducer.py")]);
    const { exitCode, statusOf } = await judge({}, ["--exec", command, "--strict"]);
    expect([exitCode, ...["model.agrees", "preview.isolation", "purity.inputs"].map(statusOf)]).toEqual([
      0,
      "pass",
      "pass",
      "not-run",
    ]);
  });

  test("only warns when a preview ends it", async () => {
    const files = { "program.mjs": programWith('if (has("preview")) throw new Error("unknown kind")') };
    const { exitCode, statusOf } = await judge(files, [...EXEC, "--only", "preview.*,seq.ties"]);
    expect([exitCode, statusOf("preview.ignored"), statusOf("preview.isolation")]).toEqual([0, "warn", "not-run"]);
  });

  test.each([
    ['if (has("notice")) console.log("got a notice")', "upsert.notice", "not JSON"],
    ['if (has("notice")) process.exit(3)', "upsert.notice", "exited with code 3"],
    ['if (has("notice")) continue', "upsert.notice", "no answer in 2000 ms"],
    [
      "events.unshift(...(globalThis.last ?? [])); globalThis.last = JSON.parse(line)",
      "purity.repeatable",
      "another state",
    ],
  ])("fails with: %s", async (trap, id, message) => {
    const { exitCode, checks } = await judge({ "program.mjs": programWith(trap) }, [
      ...EXEC,
      "--only",
      id,
      "--timeout",
      "2000",
    ]);
    expect([exitCode, checks[0].message]).toEqual([1, expect.stringContaining(message)]);
  });

  test.each([
    ['console.log("ready")', "it wrote 'ready'"],
    ["process.stdin.pipe(process.stdout)", "no ViewState"],
    ['console.error("bad flag"); process.exit(4)', "exited with code 4.\n  bad flag"],
    ["process.stdin.resume()", "flushed"],
  ])("cannot be tested when it is %s", async (text, message) => {
    const run = await judge({ "program.mjs": text }, [...EXEC, "--timeout", "1000"]);
    expect(run).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  });

  test.each(["ends", "is interrupted"])("leaves no process when the run %s", async (ending) => {
    const cwd = scratchFolder();
    const stubborn = `import { writeFileSync } from "node:fs"; setInterval(() => {}, 99); process.on("SIGTERM", () => {});
      writeFileSync("pid", String(process.pid));`;
    writeFileSync(join(cwd, "program.mjs"), stubborn + (ending === "ends" ? programWith("") : ""));
    const run = cli(["reducer", "--exec", "node program.mjs; true", "--only", "view.empty", "--timeout", "60000"], {
      cwd,
    });
    const pid = await vi.waitUntil(
      () => existsSync(join(cwd, "pid")) && Number(readFileSync(join(cwd, "pid"), "utf8")),
      60_000,
    );
    if (ending !== "ends") run.kill("SIGINT");
    await run;
    await expect.poll(() => isAlive(pid), { timeout: 10_000 }).toBe(false);
  });
});

test.each([[[]], [["r.js", "--exec", "true"]], [["absent.js"]]])("reducer %j is a usage error", async (args) => {
  expect(await judge({}, args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--exec") });
});
