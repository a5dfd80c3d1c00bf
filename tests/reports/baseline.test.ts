import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applyBaseline, parseBaseline, readBaseline, updateBaseline } from "../../harness/report/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { check, report } from "./samples.ts";

const run = (statuses, more) =>
  report(
    Object.entries(statuses).map(([name, status]) => check(`auth.${name}`, status)),
    more,
  );

describe("reading", () => {
  test.each([
    ["a list", "- auth.bearer\n", {}],
    ["a map with no reason", "auth.bearer:\n", {}],
    ["a map", "auth.bearer: soon # really\n", { reason: "soon" }],
    ["a # in a reason", "auth.bearer: see ticket #12 and #13 # really\r\n", { reason: "see ticket #12 and #13" }],
    ["a reason that starts with #", "auth.bearer: #12\n", { reason: "#12" }],
    ["a # in a record", "- id: auth.bearer\n  reason: see #12\n", { reason: "see #12" }],
    ["a # in a list of maps", "- auth.bearer: see #12\n", { reason: "see #12" }],
    ["a # after flaky", "auth.bearer: flaky #12\n", { reason: "#12", flaky: true }],
    ["a comment on the next line", "auth.bearer:\n#auth.query:\n", {}],
    ["one scope", "auth.bearer: {scopes: GET /a}\n", { scopes: ["GET /a"] }],
    ["a list of maps", "- auth.bearer: soon\n", { reason: "soon" }],
    ["a list of records", "- id: auth.bearer\n  reason: soon\n  flaky: true\n", { reason: "soon", flaky: true }],
    ["a map of records", "auth.bearer: {reason: 1234}\n", { reason: "1234" }],
    ["the word flaky", "auth.bearer: flaky\n", { flaky: true }],
    ["JSON", '["auth.bearer"]', {}],
  ])("takes %s", (_form, text, entry) => {
    const entries = [...parseBaseline(text)].map(([id, found]) => [id, { flaky: false, ...found }]);
    expect(entries).toEqual([["auth.bearer", { flaky: false, ...entry }]]);
  });

  function readSaved(text, encoding) {
    const file = join(scratchFolder(), "known.yml");
    writeFileSync(file, text, encoding);
    return readBaseline(file);
  }

  test.each(["\r\n", "\r"])("takes a file with a BOM, blank lines and %j at their ends", async (end) => {
    const lines = ["- auth.bearer", "", "# Why", "- auth.query: soon", ""];
    expect(await readSaved(`\ufeff${lines.join(end)}`)).toEqual(parseBaseline(lines.join("\n")));
  });

  test.each(["latin1", "utf16le"])("refuses a file in %s", async (encoding) => {
    await expect(readSaved("auth.query: café", encoding)).rejects.toThrow("is not UTF-8");
  });

  test.each(["", "# nothing yet\n", "[]", "---\n"])("takes %j as empty", (text) => {
    expect(parseBaseline(text).size).toBe(0);
  });

  test.each([
    ["- auth.query\n- auth.baerer\n", "known.yml:2: no check has the id auth.baerer. Did you mean auth.bearer?"],
    ["auth.query:\n\nauth.query: again\n", "known.yml:3: auth.query is listed twice"],
    ["auth.query: {flakey: true}\n", "known.yml:1: an entry has no field flakey"],
    ["auth.query: {flaky: yes}\n", "known.yml:1: flaky must be true or false"],
    ["auth.query: {scopes: []}\n", "known.yml:1: scopes is empty"],
    ["auth.query:\n  scopes:\n", "known.yml:1: scopes is empty"],
    ["auth.query:\n  scopes:\n    - a.jsonl: line 1\n", "known.yml:1: a scope must be text"],
    ["auth.query: [a]\n", "known.yml:1: a reason must be text"],
    ["- auth.query\n- reason: why\n  flaky: true\n", "known.yml:2: this entry does not name one check"],
    ["auth.query\nauth.bearer\n", "known.yml:1: a baseline is a map or a list"],
    ["auth.query:\nauth.bearer: to do: fix\n", "known.yml:2: "],
    ["auth.query: *nowhere\n", "known.yml:1: "],
  ])("refuses %j", (text, message) => {
    expect(() => parseBaseline(text, "known.yml")).toThrow(message);
  });

  test("takes the example in the guide", () => {
    const example = codeBlocks("docs/ci.md", "yaml").find((block) => block.includes("flaky"));
    expect([...parseBaseline(example).values()].map(({ flaky }) => flaky)).toEqual([false, false, true, false]);
  });
});

describe("applying", () => {
  test.each([
    ["fail", "why", false, "known", "conforms"],
    ["warn", "why", false, "known", "conforms"],
    ["warn", "why", true, "known", "conforms"],
    ["pass", "why", false, "stale", "fails"],
    ["pass", "flaky", false, "flaky", "conforms"],
    ["fail", "flaky", false, "flaky", "conforms"],
    ["not-run", "why", false, undefined, "conforms"],
  ])("a %s listed with %j (strict: %s) is %s, and the run %s", (status, entry, strict, state, verdict) => {
    const baseline = parseBaseline(`auth.bearer: ${entry}\nauth.body: filtered out`);
    const judged = applyBaseline(run({ bearer: status, query: "pass" }, { strict }), baseline);
    expect([judged.checks[0].status, judged.checks[0].baseline?.state, judged.verdict]).toEqual([
      status,
      state,
      verdict,
    ]);
  });

  test("a new failure still fails, and a lacking profile is still incomplete", () => {
    const baseline = parseBaseline("- auth.bearer");
    expect(applyBaseline(run({ bearer: "fail", query: "fail" }), baseline).verdict).toBe("fails");
    expect(applyBaseline(run({ bearer: "fail" }, { lacking: ["invoke"] }), baseline).verdict).toBe("incomplete");
  });
});

describe("updating", () => {
  const fixedAndBroken = run({ bearer: "pass", query: "fail", body: "fail" });

  test.each([
    [
      "a map",
      "# Head\n\n# Tokens\nauth.bearer: old # gone\n# Later\nauth.query: why # mine\n",
      "# Head\n\n# Tokens\n# Later\nauth.query: why # mine\nauth.body:\n",
    ],
    ["a list", "# Head\n- auth.bearer\n- auth.query # mine\n", "# Head\n- auth.query # mine\n- auth.body\n"],
    ["CRLF", "auth.query: why\r\n", "auth.query: why\r\nauth.body:\r\n"],
    ["a shared reason", "auth.bearer: &why soon\nauth.query: *why\n", "auth.query: soon\nauth.body:\n"],
    ["a file of comments", "# Head\n", "# Head\nauth.query:\nauth.body:\n"],
    ["a one-line list", "[auth.bearer, auth.query] # mine\n", "- auth.query\n# mine\n- auth.body\n"],
    [
      "indented records",
      "---\n  - id: auth.bearer\n    reason: |\n      old\n      # text\n  -\n    id: auth.query\n...\n",
      "---\n  -\n    id: auth.query\n  - auth.body\n...\n",
    ],
    ["an emptied file", "{}\n", "auth.query:\nauth.body:\n"],
  ])("keeps the form, reasons and comments of %s", (_form, before, after) => {
    expect(updateBaseline(before, fixedAndBroken).text).toBe(after);
  });

  test.each([
    "# Head\nauth.bearer: old\n# Foot\n",
    "# Head\n- auth.bearer\n# Foot\n",
    "auth.query:\n# Head\nauth.bearer:\n# Foot\nauth.body:\n",
    "auth.query:\nauth.bearer:\n# Head\n# Foot\n",
  ])("loses no comment line around an entry that goes from %j", (before) => {
    const { text, removed } = updateBaseline(before, run({ bearer: "pass" }));
    expect(removed).toEqual(["auth.bearer"]);
    expect(text).toMatch(/# Head.*# Foot/s);
    expect(parseBaseline(text).has("auth.bearer")).toBe(false);
  });

  test("leaves alone what is flaky, was not run or was filtered out", () => {
    const text = "auth.bearer:   flaky\nauth.query: not run\nauth.body: filtered out\n";
    expect(updateBaseline(text, run({ bearer: "pass", query: "not-run" }))).toEqual({ text, added: [], removed: [] });
  });

  test("adds a warning only under --strict, and keeps one that is listed", () => {
    const warnings = { bearer: "warn", query: "warn" };
    expect(updateBaseline("- auth.bearer\n", run(warnings))).toMatchObject({ added: [], removed: [] });
    expect(updateBaseline("- auth.bearer\n", run(warnings, { strict: true })).added).toEqual(["auth.query"]);
  });
});
