import { execa } from "execa";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseBaseline } from "../../harness/report/baseline-read.ts";
import { updateBaseline } from "../../harness/report/baseline-update.ts";
import { toAnnotations, toJson, toJUnit, toMarkdown, toText } from "../../harness/report/index.ts";
import { pasteable } from "../../harness/report/log-text.ts";
import { errorReport } from "../../harness/report/verdict.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { activeLines, renderMarkdown, tagsIn, xmlElements } from "./readers.ts";
import { FAILURE, HOSTILE, report, reportFullOf } from "./samples.ts";

const TAME = reportFullOf("tame");
const piece = fc.constantFrom(...HOSTILE.split(/[\n ]/), ..."\n\r\t :#[`\\<|", "\r\n", "```", "~~~");
const hostileText = fc.string({ unit: piece, minLength: 1 });

function forHostileReports(assert) {
  const property = fc.property(hostileText, (text) => void assert(reportFullOf(text)));
  fc.assert(property, { seed: 6, numRuns: 200, examples: [[HOSTILE]] });
}

test("no line of the text output is a command, at any width", () => {
  forHostileReports((report) => {
    for (const columns of [undefined, 20]) expect(activeLines(toText(report, { columns }))).toEqual([]);
  });
});

test("annotations are our own commands and no others", () => {
  const commands = (report) => toAnnotations(report).match(/^::\w+ title=[\w.]+/gm);
  forHostileReports((report) => {
    expect(commands(report)).toEqual(commands(TAME));
    expect(activeLines(toAnnotations(report).replace(/^::\w+ title=/gm, ""))).toEqual([]);
  });
});

test("JUnit stays well formed, with the same elements", () => {
  const tags = (report) => xmlElements(toJUnit(report)).map(({ tag }) => tag);
  forHostileReports((report) => expect(tags(report)).toEqual(tags(TAME)));
});

test("Markdown renders to the same elements", () => {
  const tags = (report) => tagsIn(renderMarkdown(toMarkdown(report)));
  forHostileReports((report) => expect(tags(report)).toEqual(tags(TAME)));
});

test("the cause of an exit 2 stays text too", () => {
  const [hostile, tame] = [HOSTILE, "tame"].map((text) => errorReport({ message: text, hint: text }));
  expect(tagsIn(renderMarkdown(toMarkdown(hostile)))).toEqual(tagsIn(renderMarkdown(toMarkdown(tame))));
  expect(xmlElements(toJUnit(hostile))).toHaveLength(xmlElements(toJUnit(tame)).length);
  expect(activeLines(toAnnotations(hostile).replace(/^::error title=/, ""))).toEqual([]);
});

test.each(["", '{ auth.query: "a \\u009b" }'])("the baseline %j keeps every character, and has none raw", (first) => {
  const failing = (...scopes) =>
    report([{ ...FAILURE, breaches: scopes.map((scope) => ({ scope, message: "Wrong" })) }]);
  const property = fc.property(hostileText, (text) => {
    const scopes = [`a ${text}`, "b \u009b\u202e"];
    const once = updateBaseline(first, failing(scopes[0])).text;
    const twice = updateBaseline(once, failing(...scopes)).text;
    expect(activeLines(once + twice)).toEqual([]);
    expect(parseBaseline(twice, "baseline").get(FAILURE.id).scopes).toEqual(scopes);
  });
  fc.assert(property, { seed: 6, numRuns: 100, examples: [[HOSTILE]] });
});

test("JSON keeps every character", () => {
  forHostileReports((report) => expect(JSON.parse(toJson(report))).toEqual(report));
});

test.each([toJson, toJUnit, toMarkdown])("a log may show the output of %o", (format) => {
  forHostileReports((report) => expect(activeLines(format(report))).toEqual([]));
});

test.skipIf(process.platform === "win32")("a command made safe for the log gives a shell the same words", async () => {
  // No argument of a process can hold these two.
  const words = [HOSTILE.replace("\0", "").replace("\ud800", ""), "##[a]", "\x1b1", "é'\\"];
  const command = pasteable(shellCommand(["printf", "%s\\0", ...words]));
  expect(activeLines(command)).toEqual([]);
  expect((await execa("bash", ["-c", command])).stdout.split("\0")).toEqual([...words, ""]);
});
