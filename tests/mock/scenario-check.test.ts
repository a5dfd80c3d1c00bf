import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import huge from "../../fixtures/scenarios/huge.ts";
import { checkScenarioFile, readScenarioText } from "../../mock-server/node/scenario-file.ts";
import { noSavedStreams, scenarioProblems } from "../../mock-server/scenario/check/problems.ts";
import { defaultProject } from "../../mock-server/scenario/default-project/index.ts";
import { mockFor, saved } from "./support.ts";

const show = (findings) => findings.map(({ line, path, message }) => [line, path, message].filter(Boolean).join(" "));
const check = (text, file = "s.yaml") => show(readScenarioText(text, file).findings);

test("every problem is listed, with its line and path", () => {
  const text = `extends: defualt
state:
  todo: []
tools:
  a:
    parameters: { type: objet }
    text: x
    error: { status: 200 }
permissions:
  - tool: a
timeline:
  - times: 2
conversation:
  replies:
    - steps:
        - { text: a, pauseMs: 1 }
        - notice: { kind: model-change }
        - play: nowhere.jsonl
`;
  expect(check(text)).toEqual([
    expect.stringMatching(/^1 \$.extends is not a built-in scenario, and .*defualt does not exist.* default, /),
    "3 $.state.todo is not a known field",
    expect.stringMatching(/^6 \$.tools.a.parameters is not a usable JSON Schema: .*objet/),
    "8 $.tools.a.error.status must be >= 400",
    "8 $.tools.a.error cannot stand beside text",
    "10 $.permissions[0].action is missing",
    "12 $.timeline[0].times needs everyMs beside it",
    "16 $.conversation.replies[0].steps[0] must have exactly one field, and has text, pauseMs",
    "17 $.conversation.replies[0].steps[1].notice.model is missing",
    expect.stringMatching(/^18 .*play cannot be played: .*nowhere.jsonl cannot be read/),
  ]);
});

test.each([
  ["an empty file", "# nothing\n", /^1 is empty$/],
  ["a list", "- a\n", /^1 \$ must be object$/],
  ["a tab", "state:\n\ttodos: []\n", /^2 is not valid YAML: Tabs/],
  ["a tab before a list", "state:\n  todos:\n\t- id: a\n      subject: b\n", /^3 is not valid YAML: Tabs/],
  ["a Markdown fence", "```yaml\nstate: {}\n```\n", /^1 .*Markdown fence/],
  ["a # that cuts a text short", "tools:\n  a:\n    text: Created #3\n", /^3 .*after "Created".*quotes/],
  ["leading zeros", "state:\n  goal: { id: 007 }\n", /^2 has 007, which would be served as 7/],
  ["an id too long for a number", "state:\n  goal: { id: 9007199254740993 }\n", /^2 .*served as 9007199254740992/],
  ["a negative id too long for a number", "state:\n  goal: [-9007199254740993]\n", /^2 .*served as -9007199254740992/],
  ["an id of 25 digits", "state:\n  goal: [1234567890123456789012345]\n", /^2 .*served as 1.2/],
  ["leading zeros in a key", "state:\n  goal: { 007: Bond }\n", /^2 has 007/],
  ["a slip beside a quoted no-break space", 'description: "a\u00a0b" c\n', /^1 is not valid YAML: Unexpected/],
  ["a repeated key", "state: {}\nstate: {}\n", /^2 is not valid YAML: Map keys must be unique/],
  ["two documents", "state: {}\n---\nstate: {}\n", /^2 has a second document/],
  ["a no-break space", "fixtures:\u00a0false\nstate: {}\n", /^1 .*no-break space/],
  ["a comma that cuts a value short", "state:\n  goal: { text: Ship, then rest }\n", /^2 .*"then rest".*comma/],
  ["a placeholder with no quotes", "state:\n  goal: {{args.goal}}\n", /^2 .*in quotes/],
  ["an alias with no anchor", "state:\n  goal: *g\n", /^2 has no anchor &g/],
  ["a number that JSON lacks", "state:\n  goal: .inf\n", /^2 \$.state.goal is Infinity/],
  ["a route that is no path", "faults:\n  errors: [{ route: state }]", /^2 .*route must be a path.*GET \/state/],
  ["a remote $ref", "tools:\n  a: { parameters: { $ref: 'https://schemas.example/a' } }\n", /^2 .*can't resolve/],
])("%s is named", (_, text, finding) => {
  expect(check(text)).toEqual([expect.stringMatching(finding)]);
});

test.each([
  'state:\n  goal: { a: 0, b: 0.50, c: "007", d: "Fix #3", e: 1e21, f: 100000000000000000000000 }',
  "state:\n  goal: { ns: 1767225600000000000, max: 9007199254740991 }",
  "description: text # 3 words",
  "extends: default #1 of our projects",
  "permissions:\n  - tool: deploy #42\n    action: deny #43",
  "tools:\n  a:\n    text: |\n      Created #3",
  "tools:\n  a:\n    parameters: { minimum: -9223372036854775808, default: 9223372036854775807 }",
])("the ordinary %j passes", (text) => {
  expect(check(text)).toEqual([]);
});

test.each([
  ['// saved today\n{ "state": {} }', /^1 .*JSON has no comments/],
  ['{\n\t"state": {\n\t\t"goal": null\n\t\t"todos": []\n\t}\n}', /^4 .*comma expected/],
  ['{\n\t"state": {},\n}', /^2 .*comma stands after the last item/],
  ["{ 'state': {} }", /^1 is not valid JSON/],
  ['{ "state": {},\n"state": {} }', /^2 .*keys must be unique/],
  ["\n", /^1 is empty$/],
])("the slip in the JSON %j is named", (text, finding) => {
  expect(check(text, "s.json")).toEqual([expect.stringMatching(finding)]);
});

test("JSON may have white space wherever JSON allows it", () => {
  expect(check('\t{"state"\n:\n\t{\t"goal"\t:1E3\n}\n\t}\t\n', "s.json")).toEqual([]);
});

test("JSON is held to JSON, with lines", () => {
  expect(check('{\n\t"fixtures": flase\n}', "s.json")).toEqual([expect.stringMatching(/^2 is not valid JSON.*flase/)]);
  expect(check('{\n\t"fixtures": 0\n}', "s.json")).toEqual(["2 $.fixtures must be boolean"]);
});

test("a BOM, CRLF and blank lines change nothing, and another encoding is named", async () => {
  const text = "state:\n  goal: |\n    café\n    two\n";
  const mock = await mockFor({ scenario: saved("s.yaml", `\uFEFF\n\n${text}`.replaceAll("\n", "\r\n")) });
  expect(mock.state().goal).toBe("café\ntwo\n");
  expect(show(await checkScenarioFile(saved("s.yaml", Buffer.from(text, "latin1"))))).toEqual([
    "is not UTF-8: save it as that",
  ]);
});

describe("limits", () => {
  const levels = (link) =>
    Array.from({ length: 40 }, (_, n) => `    l${n + 1}: &l${n + 1} ${link(`*l${n}`)}`).join("\n");
  const aliases = (first, link) => `state:\n  goal:\n    l0: &l0 ${first}\n${levels(link)}\n`;

  test.each([
    ["aliases in lists", aliases("[x]", (to) => `[${to}, ${to}, ${to}]`)],
    ["aliases of nothing", aliases("[]", (to) => `[${to}, ${to}, ${to}]`)],
    ["aliases in merges", aliases("{}", (to) => `{ <<: [${to}, ${to}, ${to}] }`)],
    ["aliases of a long text", `state:\n  goal: &a ${"x".repeat(500_000)}\n  todos: [${"*a, ".repeat(900)}]\n`],
    ["an alias inside its own anchor", "state:\n  goal: &a [*a]\n"],
    ["a merge inside its own anchor", "state:\n  goal: &a { <<: *a }\n"],
  ])("%s cannot explode", (_, text) => {
    expect(check(text)).toEqual([expect.stringMatching(/alias/)]);
  });

  test("deep nesting and a huge file are refused", async () => {
    for (const depth of [300, 20_000]) {
      expect(check(`{"state":{"goal":${"[".repeat(depth)}${"]".repeat(depth)}}}`, "s.json").join()).toMatch(/nested/);
    }
    expect(show(await checkScenarioFile(saved("s.yaml", Buffer.alloc(17 << 20, "#"))))).toEqual([
      "is over the limit of 16 MiB",
    ]);
  });
});

test.each([
  ["a key that is given twice", '{"state": {"goal": "a:b",\n"goal": 1}}', /^2 .*unique/],
  ["one beside an escaped colon", '{"state": {"goal": 1,\n"goal": "\\u003a"}}', /^2 .*unique/],
  ["a number that would be rounded", '{"state":\n{"goal": [12345678901234567891]}}', /^2 .*would be served as/],
])("valid JSON with %s is refused", (_, text, finding) => {
  expect(check(text, "s.json")).toEqual([expect.stringMatching(finding)]);
});

describe("modules", () => {
  test.each([
    ["a syntax error", "export default {\n  state: {,\n};", /^2 .*Unexpected token/],
    ["a throw", "const a = 1;\nthrow new Error('no luck');", /^2 no luck$/],
    ["no export at all", "const scenario = { state: {} };", /^has no default export/],
    ["an export that is commented out", "/*\nmodule.exports = {};\n*/", /^has no default export/],
    ["no default export", "export const scenario = {};", /^has no default export/],
    [
      "a wrong field",
      "export default { tools: { a: { handler: () => 'x', delay: 1 } } };",
      /^\$.tools.a.delay is not a known/,
    ],
    ["a function out of place", "export default { state: { goal() {} } };", /^\$.state.goal is a function/],
  ])("%s is named", async (_, source, finding) => {
    expect(show(await checkScenarioFile(saved("s.ts", source)))).toEqual([expect.stringMatching(finding)]);
  });

  test("an empty scenario may be exported as CommonJS", async () => {
    expect(await checkScenarioFile(saved("s.cjs", "module.exports = {};"))).toEqual([]);
  });

  test("a module may import its neighbour", async () => {
    const neighbour = saved("goal.ts", "export const goal: string = 'shared';");
    saved("s.ts", "import { goal } from './goal.ts';\nexport default { state: { goal } };", dirname(neighbour));
    expect((await mockFor({ scenario: join(dirname(neighbour), "s.ts") })).state().goal).toBe("shared");
  });

  test("the built-in ones, which load unchecked, are good", () => {
    expect([defaultProject, huge].flatMap((scenario) => scenarioProblems(scenario, noSavedStreams))).toEqual([]);
  });
});
