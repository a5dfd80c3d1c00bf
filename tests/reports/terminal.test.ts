import { expect, test } from "vitest";
import { showProgress } from "../../harness/report/progress.ts";
import { toText } from "../../harness/report/terminal.ts";
import { check, FAILURE, MIXED, report } from "./samples.ts";

test("a report says each cause once, with its evidence, and ends with what to fix first", () => {
  expect(toText(MIXED)).toMatchInlineSnapshot(`
    "FAIL  auth.bearer (MUST, core) holds up 1 check
      GET /health refused the token
      requirement  The token is accepted as \`Authorization: Bearer TOKEN\`.
      expected     200
      actual       403 unauthorized
      exchange     > GET /health
                   < 403
                   <
                   < {"ok":false}
      repeat       ucl-conformance http://127.0.0.1:4100 --only auth.bearer

    STALE a.stale (MUST, core)
      This check now passes: remove it from the baseline.
      Listed in the baseline.

    WARN  a.warns (SHOULD, core)
      No Cache-Control

    known a.known
      Too slow
      Listed in the baseline: after the rewrite

    2 not run: Use --start.

    fails: 2 failed, 1 stale in the baseline, 1 warning, 1 known failure, 1 passed, 2 not run, 5 left out by --only or --skip (1.2 s, seed 7)
      Covered, as far as selected: core. Not covered: lifecycle.

    Fix first
      1. auth.bearer, which holds up 1 check: GET /health refused the token
      2. a.stale: This check now passes: remove it from the baseline.
    "
  `);
});

test("failures come first, by how many checks each holds up, and three are named at the end", () => {
  const waiting = (cause, count) =>
    Array.from({ length: count }, (_, at) => check(`${cause}.waits-${at}`, "not-run", { heldUpBy: cause }));
  const checks = [
    ...["w", "a", "b", "c", "d"].map((id) => check(id, id === "w" ? "warn" : "fail", { message: `${id} broke` })),
    ...[waiting("w", 9), waiting("b", 1), waiting("d", 2), waiting("b.waits-0", 2)].flat(),
  ];
  const text = toText(report(checks));
  expect(text.match(/(?<=^(FAIL|WARN) +)\w/gm)).toEqual(["b", "d", "a", "c", "w"]);
  expect(text.split("Fix first\n")[1]).toBe(
    "  1. b, which holds up 3 checks: b broke\n  2. d, which holds up 2 checks: d broke\n  3. a: a broke\n",
  );
  expect(text).not.toContain("waits-");
  expect(toText(report(checks), { verbose: true })).toContain("d.waits-0, d.waits-1");
  expect(toText(report(checks.slice(0, 1)))).not.toContain("Fix first");
});

test("findings that do not fit in a sidecar's log get a line each, unless it is verbose", () => {
  const many = report(Array.from({ length: 30 }, (_, at) => ({ ...FAILURE, id: `topic.check-${at}` })));
  Object.assign(many.checks[20], { output: "TypeError: x", exchanges: [{ request: "GET /", response: "500" }] });
  const [brief, whole] = [toText(many), toText(many, { verbose: true })];
  expect(brief.trimEnd().split("\n").length).toBeLessThanOrEqual(116);
  expect(brief).toContain("TypeError: x");
  expect(brief.match(/^FAIL/gm)).toHaveLength(30);
  expect(whole.match(/^ {2}repeat/gm)).toHaveLength(30);
});

test("findings show file, line and path, and a property shows its counterexample", () => {
  const findings = [
    { file: "a.jsonl", line: 3, path: "$.turn.id", message: "is missing" },
    { file: "b.json", message: "is empty" },
  ];
  const text = toText(report([check("a", "fail", { findings }), check("b", "fail", { counterexample: "a@1, b@0" })]));
  expect(text).toMatch(/a\.jsonl:3: \$\.turn\.id is missing\n +b\.json: is empty/);
  expect(text).toMatch(/input +a@1, b@0/);
});

test.each([
  ["a known failure", { status: "fail", baseline: { state: "known" } }],
  ["a warning", { status: "warn" }],
])("a new failure is not folded into %s", (_name, cause) => {
  const followers = ["b", "c"].map((id) => check(id, "fail", { message: "broken", sameCauseAs: "a" }));
  const text = toText(report([{ ...check("a", "fail"), ...cause }, ...followers]), { verbose: true });
  expect(text).toMatch(/FAIL {2}b .*\n {2}broken\n {2}same cause +c/);
});

test("the verdict tells a profile covered in part from one covered in full", () => {
  const invoke = [check("b", "pass", { profile: "invoke" }), check("c", "not-run", { profile: "invoke" })];
  expect(toText(report([check("a", "pass"), ...invoke]))).toContain("Covered: core, invoke (1 of 2).");
});

test("an incomplete run says why", () => {
  expect(toText(report([check("a", "pass")], { lacking: ["invoke"] }))).toMatch(/incomplete: .*invoke.*--require/s);
  expect(toText(report([check("a", "not-run")]))).toMatch(/incomplete: .*No check ran/s);
});

test("a run that fails on warnings alone names --strict", () => {
  expect(toText(report([check("a", "warn")], { strict: true }))).toMatch(/fails: 1 warning.*--strict/s);
});

test("a narrow terminal wraps prose but never the command", () => {
  const lines = toText(report([FAILURE]), { columns: 40 }).split("\n");
  expect(lines.filter((line) => line.length > 40)).toEqual([expect.stringContaining(FAILURE.repeat)]);
});

function progressOn(screen, env, verbose = true) {
  let output = "";
  const progress = showProgress({ ...screen, write: (text) => (output += text) }, env, verbose);
  progress.on({ type: "run-started", subject: MIXED.subject, seed: 7, ids: ["a", "b"] });
  progress.on({ type: "check-started", id: "a" });
  progress.on({ type: "check-ended", result: check("a", "pass") });
  progress.end();
  return output;
}

test.each([
  ["a pipe", {}, {}],
  ["a CI's terminal", { isTTY: true }, { CI: "true" }],
  ["a dumb terminal", { isTTY: true }, { TERM: "dumb" }],
])("%s gets plain lines, the seed first", (_name, screen, env) => {
  expect(progressOn(screen, env)).toBe("seed 7: 2 checks on http://127.0.0.1:4100\n\npass  a\n");
});

test("without --verbose, each topic that ran gets one line when its last check has ended", () => {
  const results = [
    check("auth.a", "pass"),
    check("events.a", "not-run"),
    check("auth.b", "fail"),
    check("x.a", "pass"),
  ];
  let output = "";
  const progress = showProgress({ write: (text) => (output += text) }, {});
  progress.on({ type: "run-started", subject: MIXED.subject, seed: 7, ids: results.map(({ id }) => id) });
  for (const result of results) progress.on({ type: "check-ended", result });
  expect(output.split("\n").slice(2)).toEqual(["FAIL    auth    1 failed, 1 passed", "pass    x       1 passed", ""]);
});

test("a terminal sees what is running, and the status line is erased at the end", () => {
  const output = progressOn({ isTTY: true }, {});
  expect(output).toContain("0/2 a");
  expect(output.endsWith("\r\x1b[2K")).toBe(true);
});

test.each([
  [{ isTTY: true }, {}, true],
  [{ isTTY: true }, { NO_COLOR: "1" }, false],
  [{}, { FORCE_COLOR: "1" }, true],
  [{ isTTY: true }, { FORCE_COLOR: "0" }, false],
])("on %o with %o, colour is %s", (screen, env, coloured) => {
  expect(progressOn(screen, env).includes("\x1b[32m")).toBe(coloured);
});
