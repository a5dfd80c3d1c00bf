import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, expect, test } from "vitest";
import { createFixtures } from "../../fixtures/tools/index.ts";
import { checkSidecar } from "../../harness/index.ts";
import { mockFor } from "../mock/support.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";

const REGISTRY = Symbol.for("pi-maestro.gui-tool-registry");
afterEach(() => delete globalThis[REGISTRY]);

/** Loads the file that the guide's command gives to `-e`, as pi does, and gives the tools that it registered. */
async function loadExtension() {
  const [, file] = / -e ([^\s"]+)/.exec(codeBlocks("docs/pi.md", "sh")[0]);
  const { default: extension } = await import(pathToFileURL(join(consumerProject(), file)).href);
  const listed = [];
  extension({ registerTool: (tool) => listed.push(tool) });
  return listed;
}

/** A sidecar with pi's quirks, which lists what was registered and calls only what the registry holds. */
function standIn(listed) {
  const tools = listed.map(({ name, description, parameters }) => {
    const callable = globalThis[REGISTRY].tools.get(name);
    const handler = (args, { toolCallId, signal, progress }) => callable.execute(toolCallId, args, signal, progress);
    const { owner = "pi-core", mutating = true } = callable ?? {};
    return [name, { description, parameters, owner, mutating, guiCallable: Boolean(callable), handler }];
  });
  return mockFor({ like: "pi", scenario: { fixtures: false, tools: Object.fromEntries(tools) } });
}

test("it lists six tools, and makes all but the inert one callable", async () => {
  const listed = await loadExtension();
  const callable = ["echo", "wait", "progress", "fail", "log"].map((name) => `conformance-${name}`);
  expect(listed.map(({ label }) => label).toSorted()).toEqual([...callable, "conformance-inert"].toSorted());
  expect([...globalThis[REGISTRY].tools.keys()]).toEqual(callable);
});

test("it joins a registry that pi has created first", async () => {
  const tools = new Map([["todo", { name: "todo" }]]);
  globalThis[REGISTRY] = { tools };
  await loadExtension();
  expect([...tools.keys()]).toEqual(expect.arrayContaining(["todo", "conformance-echo"]));
});

test("with it the gate judges calls, and leaves out the checks that need pi's gateway", async () => {
  const pi = await standIn(await loadExtension());
  const only = [
    "invoke.passes-values",
    "invoke.not-callable",
    "cancel.aborts-tool",
    "events.progress",
    "gateway.denial",
  ];
  const { checks } = await checkSidecar({ target: pi.url, only });
  const statuses = only.map((id) => checks.find((check) => check.id === id).status);
  expect(statuses).toEqual(["pass", "pass", "pass", "pass", "not-run"]);
});

const hook = () => {};
const gateway = { mode: () => "default", authorize: async () => {} };

test.for([
  [{}, ["denied", "held", "emit", "set-state"]],
  [{ pushEvent: hook }, ["denied", "held", "set-state"]],
  [{ setState: hook, gateway }, ["emit", "set-state"]],
  [{ pushEvent: hook, setState: hook, gateway: false }, ["denied", "held"]],
  [{ pushEvent: hook, setState: hook }, []],
])("createFixtures leaves out the tools whose hooks are not given: %#", ([hooks, missing]) => {
  const namesFor = (host) => createFixtures(host).tools.map(({ name }) => name.replace("conformance-", ""));
  const all = namesFor({ pushEvent: hook, setState: hook, gateway });
  expect(all).toHaveLength(10);
  expect(namesFor(hooks)).toEqual(all.filter((name) => !missing.includes(name)));
});

test("createFixtures gives every tool the owner that it is told", () => {
  expect(new Set(createFixtures({ owner: "mcp" }).tools.map(({ owner }) => owner))).toEqual(new Set(["mcp"]));
});
