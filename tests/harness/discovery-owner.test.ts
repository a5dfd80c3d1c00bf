// A discovery file is replaced only when its owner is known to be gone, by every command that writes one.
import fs, { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkSidecar } from "../../harness/index.ts";
import { discoveryPathIn, isGone } from "../../io/discovery-file.ts";
import { startMock } from "../../mock-server/index.ts";
import { startPython } from "../record/helpers.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { listening, serveCommand, variant } from "../support/sidecars.ts";

const DEAD_PID = 2 ** 22 + 1;
const portOf = async (handler) => Number(new URL(await listening(createServer(handler))).port);

describe.skipIf(process.platform === "win32")("an agent that is paused keeps its file", () => {
  test.for([
    ["mock", () => ["mock"]],
    ["record", ({ url }) => ["record", url, "--out", join(scratchFolder(), "out.yaml")]],
    ["--start", () => ["--start", serveCommand()]],
    ["client --page", () => ["client", "--page", "http://127.0.0.1:1/"]],
  ])("from %s", async ([_, argsFor]) => {
    const agent = await startPython();
    const before = readFileSync(agent.path, "utf8");
    agent.process.kill("SIGSTOP");
    const ran = await cli([...argsFor(await variant()), "--cwd", agent.folder]);
    expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("belongs to a sidecar that is running") });
    expect(readFileSync(agent.path, "utf8")).toBe(before);
  });
});

test.concurrent.for([
  ["is silent, as a paused container is", () => {}, DEAD_PID, false],
  ["takes the token, as a container does", (_, res) => res.end('{"ok":true}'), DEAD_PID, false],
  ["has an error of its own", (_, res) => res.end('{"ok":false,"code":"internal"}'), DEAD_PID, false],
  ["refuses the token", (_, res) => res.end('{"ok":false,"code":"unauthorized"}'), process.pid, true],
  ["is no sidecar's, and the process has ended", (_, res) => res.end("<html>"), DEAD_PID, true],
  ["is no sidecar's, but the process lives", (_, res) => res.end("<html>"), process.pid, false],
])("whether an owner is gone whose port %s", async ([_, handler, pid, gone], { onTestFinished }) => {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await new Promise((listens) => server.once("listening", listens));
  expect(await isGone({ port: server.address().port, token: "theirs", pid })).toBe(gone);
});

test("a file that is written while its last owner is asked after is left alone", async () => {
  const cwd = scratchFolder();
  const path = discoveryPathIn(cwd);
  const port = await portOf((_, res) => {
    writeFileSync(path, '{"token":"newer"}');
    res.end();
  });
  mkdirSync(dirname(path));
  writeFileSync(path, JSON.stringify({ port, token: "stale", pid: DEAD_PID }));
  await expect(startMock({ cwd })).rejects.toThrow("left alone");
  expect(readFileSync(path, "utf8")).toBe('{"token":"newer"}');
});

test("a fault of the mock's does not write over an agent that has taken the file", async () => {
  const [cwd, warnings] = [scratchFolder(), []];
  const mock = await startMock({ cwd, onWarning: (warning) => warnings.push(warning) });
  const theirs = readFileSync((await variant()).discoveryPath, "utf8");
  writeFileSync(mock.discoveryPath, theirs);
  await mock.setFaults({ staleDiscovery: true });
  await mock.close();
  expect(readFileSync(mock.discoveryPath, "utf8")).toBe(theirs);
  expect(warnings).toEqual([expect.stringContaining("left alone")]);
});

test("a stale file with the mock's own port and token is replaced", async () => {
  const cwd = scratchFolder();
  const first = await startMock({ cwd, token: "fixed" });
  const [{ port }, stale] = [first, readFileSync(first.discoveryPath, "utf8")];
  await first.close();
  writeFileSync(first.discoveryPath, stale);
  await (await startMock({ cwd, token: "fixed", port })).close();
  expect(readdirSync(dirname(first.discoveryPath))).toEqual([]);
});

test.skipIf(process.platform === "win32")("--start does not keep opening a file that has not changed", async () => {
  const cwd = scratchFolder();
  const path = discoveryPathIn(cwd);
  mkdirSync(dirname(path));
  writeFileSync(path, "stale");
  const reading = vi.spyOn(fs, "readFileSync");
  syncBuiltinESMExports();
  onTestFinished(() => {
    reading.mockRestore();
    syncBuiltinESMExports();
  });
  await checkSidecar({ start: `sleep 1; ${serveCommand()}`, cwd, only: ["health.shape"] });
  const reads = reading.mock.calls.filter(([read]) => read === path).length;
  expect(reads).toBeGreaterThan(0);
  expect(reads).toBeLessThan(10);
  expect(existsSync(path)).toBe(false);
});

test.runIf(process.platform === "linux")(
  "--start does not take an agent that starts meanwhile for its own",
  async () => {
    const cwd = scratchFolder();
    const running = cli(["--start", "touch started; exec sleep 300", "--cwd", cwd, "--only", "state.*"]);
    await vi.waitUntil(() => existsSync(join(cwd, "started")), { timeout: 60_000 });
    const agent = await startMock({ cwd });
    onTestFinished(() => agent.close());
    expect(await running).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("the command did not start") });
    expect(agent.journal({ method: "POST" })).toEqual([]);
    expect(JSON.parse(readFileSync(agent.discoveryPath, "utf8")).token).toBe(agent.token);
  },
);
