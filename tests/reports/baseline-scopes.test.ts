import { writeFileSync } from "node:fs";
import { relative } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validateFiles } from "../../harness/files/index.ts";
import { applyBaseline, parseBaseline, toAnnotations, updateBaseline } from "../../harness/report/index.ts";
import { call, fileWith, jsonLines, turn } from "../conversation/frames.ts";
import { check, report } from "./samples.ts";

const ID = "envelope.content-type";
const failsAt = (scopes, more) =>
  check(ID, "fail", { breaches: scopes.map((scope) => ({ scope, message: "is text" })), ...more });
const passes = (visited) => check(ID, "pass", { visited });
const verdictOf = (text, run) => applyBaseline(run, parseBaseline(text)).verdict;
const KNOWN = `${ID}:\n  scopes:\n    - GET /a\n    - GET /b\n`;

test.each([
  ["the known places", failsAt(["GET /b", "GET /a"]), "conforms", ["GET /a", "GET /b"]],
  ["another place too", failsAt(["GET /a", "GET /c"]), "fails", ["GET /a", "GET /b", "GET /c"]],
  ["a place that only starts alike", failsAt(["GET /ab"]), "fails", ["GET /a", "GET /b", "GET /ab"]],
  ["a failure with no place", check(ID, "fail"), "fails", undefined],
  ["one place fixed", failsAt(["GET /a"], { visited: ["GET /a", "GET /b"] }), "conforms", ["GET /a"]],
  ["a pass that reached neither", passes(["GET /c"]), "conforms", ["GET /a", "GET /b"]],
  ["a pass that reached one", passes(["GET /a"]), "conforms", ["GET /b"]],
  ["a pass that reached both", passes(["GET /a", "GET /b"]), "fails", "removed"],
  ["a pass of a check that always reaches all", passes(undefined), "fails", "removed"],
  ["no run", check(ID, "not-run", { visited: ["GET /a"] }), "incomplete", ["GET /a", "GET /b"]],
])("an entry with scopes, and %s", (_name, result, verdict, scopesAfter) => {
  expect(verdictOf(KNOWN, report([result]))).toBe(verdict);
  const entry = parseBaseline(updateBaseline(KNOWN, report([result])).text).get(ID);
  expect(entry ? entry.scopes : "removed").toEqual(scopesAfter);
});

test("an entry with no scope covers the whole check, and an update leaves it so", () => {
  const run = report([failsAt(["GET /a"])]);
  expect(verdictOf(`${ID}:\n`, run)).toBe("conforms");
  expect(updateBaseline(`${ID}:\n`, run).text).toBe(`${ID}:\n`);
});

test("a flaky entry is never stale, and still hides only its scopes", () => {
  const text = `${ID}: {flaky: true, scopes: [GET /a]}\n`;
  expect(verdictOf(text, report([passes(["GET /a"])]))).toBe("conforms");
  expect(verdictOf(text, report([failsAt(["GET /b"])]))).toBe("fails");
});

test("a check that failed for another's cause is not excused for a cause of its own", () => {
  const run = (more) => report([failsAt(["GET /a"]), check("auth.body", "fail", more)]);
  const { text } = updateBaseline("", run({ sameCauseAs: ID }));
  expect(verdictOf(text, run({ sameCauseAs: ID }))).toBe("conforms");
  expect(verdictOf(text, run({ sameCauseAs: "auth.query" }))).toBe("fails");
  expect(verdictOf(text, run({}))).toBe("fails");
});

test.each([
  [
    `# Head\n${ID}:\n  reason: see #12\n  scopes:\n    - GET /a # mine\n    - GET /b\n\n# Next\nauth.body:  as  is\n`,
    `# Head\n${ID}:\n  reason: see #12\n  scopes:\n    - GET /a # mine\n    - GET /c\n\n# Next\nauth.body:  as  is\n`,
  ],
  [`  - id: ${ID}\r\n    scopes: GET /b\r\n`, `  - id: ${ID}\r\n    scopes:\r\n      - GET /a\r\n      - GET /c\r\n`],
  ["- auth.body\n", `- auth.body\n- id: ${ID}\n  scopes:\n    - GET /a\n    - GET /c\n`],
])("an update keeps the form, reasons and comments of %j", (before, after) => {
  expect(updateBaseline(before, report([failsAt(["GET /a", "GET /c"], { visited: ["GET /b"] })])).text).toBe(after);
});

test("whatever a scope's text, an update excuses it and nothing else", () => {
  const scope = fc.string({ unit: fc.constantFrom(..."a1 :#-*&[]{},'\"\n\r\t\\é\u2028", "null", "...") });
  const start = fc.constantFrom("", "[]", "- auth.body\n", `${ID}: {scopes: [x]}\nauth.body:\n`);
  const property = fc.property(start, fc.uniqueArray(scope, { minLength: 3 }), (before, [other, later, ...scopes]) => {
    const first = updateBaseline(before, report([failsAt(scopes)])).text;
    const { text } = updateBaseline(first, report([failsAt([later])]));
    expect(verdictOf(text, report([failsAt([later, ...scopes])]))).toBe("conforms");
    expect(verdictOf(text, report([failsAt([other])]))).toBe("fails");
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
});

describe("validate", () => {
  const twice = (id) => ["a", "b"].map((name) => turn(id + name, [call(id, "success")]));
  const FAULTY = [...twice("c1"), turn("t", [], { seq: null })];

  test("knows its findings however the file is named and wherever their lines move, and no others", async () => {
    const file = fileWith(jsonLines(FAULTY));
    const { text } = updateBaseline("", await validateFiles([file]));
    const judged = async (frames) => {
      writeFileSync(file, jsonLines(frames));
      return applyBaseline(await validateFiles([relative(".", file)]), parseBaseline(text));
    };
    expect((await judged([turn("first"), ...FAULTY])).verdict).toBe("conforms");
    expect((await judged([...FAULTY, turn("u", [], { role: 1 })])).verdict).toBe("fails");
    expect(toAnnotations(await judged([...FAULTY, ...twice("c2")]))).toMatch(/^::error [^\n]*"c2"[^\n]*\n$/);
    expect((await judged([turn("fixed")])).checks.filter(({ baseline }) => baseline?.state === "stale")).toHaveLength(
      2,
    );
  });

  test("excuses no other file, and calls no entry stale whose file was left out", async () => {
    const { text } = updateBaseline("", await validateFiles([fileWith(jsonLines(FAULTY))]));
    expect(verdictOf(text, await validateFiles([fileWith(jsonLines(FAULTY))]))).toBe("fails");
    expect(verdictOf(text, await validateFiles([fileWith(jsonLines([turn("a")]))]))).toBe("conforms");
  });

  test("does not excuse a finding because it is past the listed ones", async () => {
    const calls = Array.from({ length: 120 }, (_, n) =>
      turn(`t${n}`, [call(`c${n}`, "success", { provider: `p${n}` })]),
    );
    const file = fileWith(jsonLines(calls.slice(0, -1)));
    const { text } = updateBaseline("", await validateFiles([file], { strict: true }));
    writeFileSync(file, jsonLines(calls));
    expect(verdictOf(text, await validateFiles([file], { strict: true }))).toBe("fails");
  });
});
