import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { request } from "undici";
import { expect, test } from "vitest";
import { shellCommand } from "../../harness/text/words.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { paste } from "../support/paste.ts";

test("the example passes the gate with --strict --slow", { timeout: 600_000 }, async () => {
  const start = shellCommand([process.execPath, join(ROOT, "fixtures/node-sidecar/agent.mjs")]);
  const flags = ["--strict", "--slow", "--require", "core,invoke,lifecycle"];
  const { exitCode, all } = await cli(["--start", start, "--cwd", scratchFolder(), ...flags], { env: { CI: "1" } });
  expect(exitCode, all).toBe(0);
  expect(all).toContain("Covered: core, invoke, lifecycle.");
});

test("the guide's agent passes the guide's command", async () => {
  const cwd = consumerProject();
  writeFileSync(join(cwd, "agent.mjs"), codeBlocks("docs/agents.md", "js")[0]);
  const command = `${codeBlocks("docs/agents.md", "sh")[0].trim()} --only 'tools.*,invoke.passes-values,shutdown.*'`;
  const { exitCode, all } = await paste(command, { cwd });
  expect(exitCode, all).toBe(0);
});

test.each([
  ["by itself", ""],
  ["straight after close", "process.exit(0);"],
])("a process with a stream and a call open tells its clients, and exits %s", async (_how, last) => {
  const cwd = consumerProject();
  const script = `import { startSidecar } from "ucl-conformance/sidecar";
    const signals = () => process.eventNames().filter((name) => String(name).startsWith("SIG")).join();
    const before = signals();
    const execute = () => new Promise(() => setImmediate(() => { sidecar.close("done"); ${last} }));
    const sidecar = await startSidecar({ sessionId: "s", cwd: ".", tools: [{ name: "quit", guiCallable: true, execute }] });
    console.log(signals() === before ? sidecar.url : "It listens to a signal");`;
  const running = execa(process.execPath, ["--input-type=module", "-e", script], { cwd });
  const { value: url } = await running[Symbol.asyncIterator]().next();
  const stream = await request(url.replace("/?", "/events?"));
  const calling = request(url.replace("/?", "/tools/quit?"), { method: "POST" }).catch(() => {});
  expect(await stream.body.text()).toContain('event: server-close\ndata: {"reason":"done"}');
  expect((await running).exitCode).toBe(0);
  expect(() => readFileSync(join(cwd, ".workflow/gui.json"))).toThrow(/ENOENT/);
  await calling;
});

test("the entry loads the core and the Node adapter, and no other part of the mock", () => {
  const files = new Set([join(ROOT, "dist/mock-server/agent/index.js")]);
  const folders = new Set();
  for (const file of files) {
    const code = readFileSync(file, "utf8");
    for (const [, path] of code.matchAll(/^import (?:.* from )?"(\.[^"]+)"/gm)) files.add(join(dirname(file), path));
    for (const [, folder] of code.matchAll(/^\/\/ mock-server\/([\w-]+)/gm)) folders.add(folder);
  }
  expect([...folders].sort()).toEqual(["agent", "core", "node"]);
});
