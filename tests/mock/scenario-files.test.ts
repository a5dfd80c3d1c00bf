// A scenario that is made of several files.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { checkScenarioFile } from "../../mock-server/node/scenario-file.ts";
import { scratchFolder } from "../support/cli.ts";
import { call, eventually, mockFor, saved, send, textOf } from "./support.ts";

function project(files) {
  const folder = join(scratchFolder(), "my project");
  mkdirSync(join(folder, "shared"), { recursive: true });
  const save = (name, text) => saved(name, text, folder);
  for (const [name, text] of Object.entries({ "package.json": '{"type":"module"}', ...files })) save(name, text);
  return { save, path: (name) => join(folder, name) };
}

const importing = (name) => `import data from "./${name}"; export default { state: await data };`;
const AS_ESM = (goal) => `export default { goal: await ${JSON.stringify(goal)} };`;
const AS_CJS = (goal) => `module.exports = ${JSON.stringify({ goal })};`;
const AS_JSON = (goal) => `\uFEFF${JSON.stringify({ goal })}\r\n`;

test.for([
  ["data.json", AS_JSON, { "s.ts": importing("data.json") }],
  ["data.js", AS_ESM, { "s.ts": importing("data.js") }],
  ["data.mjs", AS_ESM, { "s.mjs": importing("data.mjs") }],
  ["data.ts", AS_ESM, { "s.ts": importing("data") }],
  ["data.cjs", AS_CJS, { "s.js": importing("data.cjs") }],
  ["data.js", AS_CJS, { "s.cjs": 'module.exports = { state: require("./data.js") };', "package.json": "{}" }],
  [
    "shared/data.json",
    AS_JSON,
    {
      "s.ts": importing("shared/index.mjs"),
      "shared/index.mjs":
        'import "../s.ts"; import data from "./data.json" with { type: "json" }; export default data;',
    },
  ],
  ["shared/base.yaml", (goal) => `state: { goal: ${goal} }`, { "s.yaml": "extends: shared/base.yaml" }],
])("an edit of %s is served, and read by a new mock (%#)", async ([name, textFor, files]) => {
  const { save, path } = project({ ...files, [name]: textFor("first") });
  const scenario = path(Object.keys(files)[0]);
  const mock = await mockFor({ scenario, watch: true });
  expect(mock.state().goal).toBe("first");
  save(name, textFor("second"));
  await eventually(() => expect(mock.state().goal).toBe("second"));
  expect([(await mockFor({ scenario })).state().goal, mock.warnings]).toEqual(["second", []]);
});

test("a broken import is named with its line, and a new or mended one is taken up", async () => {
  const { save, path } = project({ "s.ts": importing("a.json"), "a.json": AS_JSON("a") });
  const mock = await mockFor({ scenario: path("s.ts"), watch: true });
  await mock.use({ state: { approvalMode: "laid over" } });
  save("a.json", '{\n"goal": 1,\n}');
  await eventually(() => expect(mock.status().scenario.error).toContain(`${path("a.json")}:2: is not valid JSON`));
  for (const name of ["b.mjs", "c.mjs", "d.ts"]) {
    save("s.ts", importing(name));
    await eventually(() => expect(mock.status().scenario.error).toContain(name));
    // The watcher gives no sign of when it has taken a new path on.
    await vi.waitFor(
      () => {
        save(name, AS_ESM(name));
        expect(mock.state()).toMatchObject({ goal: name, approvalMode: "laid over" });
      },
      { timeout: 30_000, interval: 500 },
    );
  }
});

test("extends names a file, whose paths, values and cases hold under the scenario on top", async () => {
  const turn = (id) =>
    JSON.stringify({ kind: "turn", turn: { id, role: "user", origin: { kind: "user-input" }, parts: [] } });
  const layer = (name, base) => ({
    extends: base,
    values: [{ value: "unused" }, { from: 0, edits: [{ path: [], value: name }] }],
    tools: { which: { cases: [{ when: { name }, text: "{{values.1}}" }] } },
    conversation: { tokenMs: 0, replies: [{ when: name, steps: [{ play: "saved.jsonl" }] }] },
  });
  const { path } = project({
    "top.json": JSON.stringify(layer("top", "./shared/base.mjs")),
    "shared/base.mjs": `export default ${JSON.stringify(layer("base", "empty"))};`,
    "saved.jsonl": turn("of top"),
    "shared/saved.jsonl": turn("of base"),
  });
  const mock = await mockFor({ scenario: path("top.json") });
  for (const name of ["base", "top"]) {
    expect(textOf(await call(mock, "which", { name }))).toBe(name);
    await send(mock, "/conversation/messages", { text: name });
    await eventually(async () => expect(JSON.stringify(await send(mock, "/conversation"))).toContain(`of ${name}`));
  }
  expect((await call(mock, "todo", { action: "list" })).status).toBe(200);
});

test.for([
  [{ "a.yaml": "\nextends: b.yaml" }, "a.yaml", 2, "b.yaml does not exist"],
  [{ "a.yaml": "extends: b.yaml", "b.yaml": "\n\nstat: {}" }, "b.yaml", 3, "is not a known field"],
  [{ "a.yaml": "extends: b.yaml", "b.yaml": "\nextends: ./a.yaml" }, "b.yaml", 2, "leads back to this file"],
  [{ "a.yaml": "extends: b.ts", "b.ts": 'import "./c.js";', "c.js": '\nthrow new Error("No");' }, "c.js", 2, "No"],
])("%j is refused with the place of its mistake", async ([files, file, line, message]) => {
  const { path } = project(files);
  expect(await checkScenarioFile(path("a.yaml"))).toMatchObject([
    { file: path(file), line, message: expect.stringContaining(message) },
  ]);
  await expect(mockFor({ scenario: path("a.yaml") })).rejects.toThrow(`${path(file)}:${line}: `);
});
