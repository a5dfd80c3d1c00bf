import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterEach, expect, test } from "vitest";
import { createFixtures } from "../../fixtures/tools/index.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { paste } from "../support/paste.ts";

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

test.each([
  ["with it", {}, 0, /known shutdown.removes-file.*It needs conformance-denied.*invoke \(\d\d of/s],
  ["without it", { WITHOUT_EXTENSION: "1" }, 3, /Not every check could run in invoke/],
])("the guide's command, as it is printed, %s", { timeout: 300_000 }, async (_how, env, code, message) => {
  const cwd = consumerProject();
  const standIn = shellCommand([process.execPath, join(ROOT, "tests/pi/stand-in.mjs")]);
  writeFileSync(join(cwd, "pi"), `#!/bin/sh\nexec ${standIn} "$@"\n`, { mode: 0o755 });
  const { exitCode, all } = await paste(`PATH="$PWD:$PATH"; ${codeBlocks("docs/pi.md", "sh")[0]}`, { cwd, env });
  expect(exitCode, all).toBe(code);
  expect(all).toMatch(message);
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
