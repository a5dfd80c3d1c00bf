import { basename, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { toAnnotations, toBadge, toJUnit, toMarkdown, toText } from "../../harness/report/index.ts";
import { renderMarkdown, xmlElements } from "./readers.ts";
import { check, FAILURE, MIXED, report } from "./samples.ts";

describe("JUnit", () => {
  const endings = (run) =>
    Object.fromEntries(
      xmlElements(toJUnit(run)).flatMap(({ tag, name }, index, all) => {
        const next = all[index + 1]?.tag;
        return tag === "testcase" ? [[name, !next || next.startsWith("test") ? "none" : next]] : [];
      }),
    );

  test("has failures as failures, and what was not run or is known as skipped", () => {
    expect(endings(MIXED)).toEqual({
      "a.passes": "none",
      "auth.bearer": "failure",
      "a.follows": "failure",
      "a.warns": "system-out",
      "a.known": "skipped",
      "a.stale": "failure",
      "b.one": "skipped",
      "b.two": "skipped",
    });
    const [root, ...rest] = xmlElements(toJUnit(MIXED));
    // These are all the attributes that junit-10.xsd allows there.
    const counts = { tests: "8", failures: "3", errors: "0", time: expect.any(String) };
    expect(root).toEqual({ tag: "testsuites", name: "ucl-conformance", ...counts, text: "" });
    expect(rest.reduce((sum, { skipped = 0 }) => sum + Number(skipped), 0)).toBe(3);
  });

  test("says the cause of every ending in its body, which is all that GitLab shows", () => {
    const runs = [MIXED, report([], { error: { message: "Nothing listens" }, verdict: "incomplete" })];
    const endings = runs.flatMap((run) => xmlElements(toJUnit(run))).filter(({ message }) => message);
    expect(endings.filter(({ text }) => !text)).toEqual([]);
    expect(endings.at(-1)).toMatchObject({ tag: "error", text: expect.stringContaining("Nothing listens") });
  });

  test("explains a failure in full", () => {
    const failure = xmlElements(toJUnit(MIXED)).find(({ tag }) => tag === "failure");
    expect(failure.message).toBe(FAILURE.message);
    for (const part of [FAILURE.requirement, FAILURE.actual, "> GET /health", FAILURE.repeat]) {
      expect(failure.text).toContain(part);
    }
  });

  test("is red for a warning under --strict and for an incomplete run", () => {
    expect(endings(report([check("a", "warn")], { strict: true }))).toEqual({ a: "failure" });
    expect(endings(report([check("a", "pass")], { lacking: ["invoke"] }))).toEqual({ a: "none", incomplete: "error" });
  });
});

describe("Markdown", () => {
  test("has the verdict, the coverage, each cause and the known failures", () => {
    const html = renderMarkdown(toMarkdown(MIXED));
    expect(html).toMatch(/<h2>.*fails<\/h2>/);
    expect(html).toMatch(/<td>lifecycle<\/td>\s*<td>0 of 2<\/td>/);
    expect(html).toContain(`<code class="language-sh">${FAILURE.repeat}\n</code>`);
    expect(html.split(FAILURE.message)).toHaveLength(2);
    expect(html).toContain("after the rewrite");
  });

  test("stays under GitHub's limit for a step summary", () => {
    const checks = Array.from({ length: 150 }, (_, n) => check(`c${n}`, "fail", { actual: "界".repeat(20_000) }));
    const markdown = toMarkdown(report(checks));
    expect(Buffer.byteLength(markdown)).toBeLessThan(2 ** 20);
    expect(markdown).toContain("`c149`");
  });
});

describe("annotations", () => {
  test("come one for each cause, and none for a known failure", () => {
    expect(toAnnotations(MIXED).match(/^::.*?::/gm)).toEqual([
      "::error title=auth.bearer and 1 more::",
      "::error title=a.stale::",
      "::warning title=a.warns::",
    ]);
  });

  test("point at the file and line of a finding", () => {
    const findings = [{ file: "a,b:c.jsonl", line: 3, path: "$.id", message: "is 100% wrong" }];
    expect(toAnnotations(report([check("a", "warn", { findings })], { strict: true }), ".")).toBe(
      "::error title=a,file=a%2Cb%3Ac.jsonl,line=3::$.id is 100%25 wrong\n",
    );
  });

  test.each([
    ["./a.jsonl", ".", "file=a.jsonl,line=3::is wrong"],
    [resolve("logs/a.jsonl"), ".", "file=logs/a.jsonl,line=3::is wrong"],
    ["../tests/x/../a.jsonl", "..", "file=tests/a.jsonl,line=3::is wrong"],
    ["a.jsonl", "..", `file=${basename(process.cwd())}/a.jsonl,line=3::is wrong`],
    ["../a.jsonl", ".", "title=a::../a.jsonl:3: is wrong"],
    ["(standard input)", ".", "title=a::(standard input):3: is wrong"],
  ])("name %s from the workspace %s", (file, workspace, text) => {
    const findings = [{ file, line: 3, message: "is wrong" }];
    expect(toAnnotations(report([check("a", "fail", { findings })]), resolve(workspace))).toContain(text);
  });
});

const toVerboseText = (run) => toText(run, { verbose: true });

describe.each([toVerboseText, toMarkdown, toJUnit, toAnnotations])("%o", (format) => {
  const breach = (scope, more) => ({ scope, message: `${scope} is wrong`, ...more });

  test("says how often and where a check failed", () => {
    const breaches = [breach("GET /a"), breach("GET /b")];
    const text = format(report([{ ...FAILURE, breaches, repeats: { runs: 20, failures: 3 } }]));
    for (const part of ["failed 3 of 20 runs", "GET /a is wrong", "GET /b is wrong"]) expect(text).toContain(part);
  });

  test("shows the evidence of the breach that is new, and not of the one that is known", () => {
    const exchanges = [{ request: "GET /b", response: "500" }];
    const breaches = [breach("GET /a", { known: true }), breach("GET /b", { exchanges, repeat: "again" })];
    const text = format(report([{ ...FAILURE, breaches }]));
    for (const part of [/GET \/b is wrong/, / 500/, /known +GET \/a/, /again/]) expect(text).toMatch(part);
    for (const part of [FAILURE.message, FAILURE.actual, FAILURE.repeat]) expect(text).not.toContain(part);
  });
});

test.each([
  ["UCL conforms: core", report([check("a", "pass")])],
  ["UCL conforms: core (1 of 4 run)", report([check("a", "pass"), check("b", "not-run")], { filteredOut: 2 })],
  ["UCL conforms: core (1 known to fail)", report([check("a", "fail", { baseline: { state: "known" } })])],
  ["UCL incomplete", report([check("a", "not-run")])],
  ["UCL fails", MIXED],
])("a badge says %s", (title, run) => {
  expect(xmlElements(toBadge(run)).find(({ tag }) => tag === "title").text).toBe(title);
});
