import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { cli, scratchFolder } from "../support/cli.ts";
import { call, eventually, listen, mockFor, saved, send, textOf } from "./support.ts";

const posix = test.skipIf(process.platform === "win32");
const discoveryIn = (folder) => join(folder, ".workflow", "gui.json");

async function running(args = [], cwd = scratchFolder()) {
  const child = cli(["mock", ...args], { cwd });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.all.on("data", (chunk) => {
    output += chunk;
  });
  await eventually(() => expect(output).toContain("Discovery"));
  const { port, token } = JSON.parse(readFileSync(discoveryIn(cwd), "utf8"));
  const control = { origin: /Inspector +(http:[^?]+)\//.exec(output)[1], token };
  return { child, cwd, origin: `http://127.0.0.1:${port}`, token, control, output: () => output };
}

posix.each(["SIGTERM", "SIGINT"])("%s stops it gracefully, and the token is never printed", async (signal) => {
  const mock = await running();
  const stream = await listen(mock);
  const stubborn = call(mock, "conformance-wait", { ms: 600_000, ignoreAbort: true });
  await stream.next("tool.progress");
  expect(statSync(discoveryIn(mock.cwd)).mode & 0o777).toBe(0o600);
  mock.child.kill(signal);
  const { exitCode, all } = await mock.child;
  expect([exitCode, (await stubborn).status, await stream.ended, stream.names().at(-1)]).toEqual([
    0,
    499,
    "cleanly",
    "server-close",
  ]);
  expect(readdirSync(join(mock.cwd, ".workflow"))).toEqual([]);
  expect(all).not.toContain(mock.token);
});

test("its flags reach the mock", async () => {
  const mock = await running([
    "empty",
    "--token",
    "a&b=c",
    "--heartbeat",
    "5",
    "--clock",
    "manual",
    "--seed",
    "3",
    "--cors",
    "https://app.example/",
  ]);
  const { result } = await send(mock.control, "/api/status");
  const twin = await mockFor({ seed: 3 });
  expect(result).toMatchObject({
    scenario: { name: "empty" },
    clock: { manual: true },
    sidecar: { token: "a&b=c", sessionId: twin.sessionId },
  });
  expect((await fetch(result.sidecar.url.replace("/?", "/health?"))).status).toBe(200);
  const stream = await listen(mock, "/events", { origin: "https://app.example" });
  expect(stream.response.headers["access-control-allow-origin"]).toBe("https://app.example");
  await eventually(() => expect(stream.text()).toContain(": ping"));
});

test.for([
  ["file://", ["file://", "null"]],
  ["null", ["null"]],
  ["tauri://localhost", ["tauri://localhost"]],
])("--cors %s grants %j", async ([flag, granted]) => {
  const mock = await running(["--cors", flag]);
  const grants = ["file://", "null", "tauri://localhost"].map(async (origin) => {
    const { headers } = await send(mock, "/health", undefined, { headers: { origin } });
    return headers.get("access-control-allow-origin") ?? [];
  });
  expect((await Promise.all(grants)).flat()).toEqual(granted);
});

test("it reloads a TypeScript scenario, reports a broken edit, and survives a stray throw", async () => {
  const source = (text) => `import { defineScenario } from "ucl-conformance/mock";
export default defineScenario({ tools: { tool: { handler(): string {
  setTimeout(() => { throw new Error("stray \\u001b[31m"); });
  return "${text}";
} } } });`;
  const file = saved("scenario.ts", source("old"));
  const mock = await running(["scenario.ts"], dirname(file));
  writeFileSync(file, "export default {\n  tools: {,\n};");
  await eventually(() => expect(mock.output()).toMatch(/warning: scenario.ts:2: .*\n.*last good scenario/));
  expect(textOf(await call(mock, "tool"))).toBe("old");
  await eventually(() => expect(mock.output()).toContain("warning: stray \\u001b[31m"));
  writeFileSync(file, source("newer"));
  await eventually(() => expect(mock.output()).toContain("Reloaded scenario.ts"));
  expect(textOf(await call(mock, "tool"))).toBe("newer");
});

describe("it exits 2 with the cause", () => {
  async function refusal(args, cwd = scratchFolder()) {
    const { exitCode, all } = await cli(["mock", ...args], { cwd, timeout: 60_000 });
    expect(exitCode).toBe(2);
    return all;
  }

  test.each(["--port", "--control-port"])("when the port of %s is in use", async (flag) => {
    const [{ port }, cwd] = [await mockFor(), scratchFolder()];
    expect(await refusal([flag, `${port}`], cwd)).toContain(`port ${port} is in use`);
    expect(existsSync(discoveryIn(cwd))).toBe(false);
  });

  test("when the folder cannot be written", async () => {
    expect(await refusal([], dirname(saved(".workflow", "a file")))).toMatch(/cannot write .*gui.json.*\n.*--cwd/);
  });

  test("when a live sidecar has the folder, whose file it leaves alone", async () => {
    const cwd = scratchFolder();
    const other = await mockFor({ cwd });
    const before = readFileSync(other.discoveryPath, "utf8");
    expect(await refusal([], cwd)).toContain(`running on port ${other.port}`);
    expect(readFileSync(other.discoveryPath, "utf8")).toBe(before);
  });

  test("when the scenario is unknown or wrong", async () => {
    expect(await refusal(["bussy"])).toMatch(/bussy: no such file\n.*busy/);
    expect(await refusal(["s.yaml"], dirname(saved("s.yaml", "state: {}\ntool: {}\n")))).toContain(
      "s.yaml:2: $.tool is not a known field",
    );
  });
});

describe("the discovery file", () => {
  function folderWith(text) {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, ".workflow"));
    if (text !== undefined) writeFileSync(discoveryIn(cwd), text);
    return cwd;
  }
  const tokenIn = (cwd) => JSON.parse(readFileSync(discoveryIn(cwd), "utf8")).token;

  test("is replaced when it is junk, or when its pid lives and its port refuses its token", async () => {
    const { port } = await mockFor();
    for (const text of ["{", "null", JSON.stringify({ port, token: "old", pid: process.pid })]) {
      const cwd = folderWith(text);
      expect((await mockFor({ cwd })).token).toBe(tokenIn(cwd));
    }
  });

  test("is left when another sidecar has taken it over", async () => {
    const cwd = scratchFolder();
    const mock = await mockFor({ cwd });
    writeFileSync(discoveryIn(cwd), JSON.stringify({ ownerToken: "another", token: "theirs" }));
    await mock.close();
    expect(tokenIn(cwd)).toBe("theirs");
  });

  posix("replaces a symlink, and does not follow it", async () => {
    const [cwd, target] = [folderWith(), saved("precious", "kept")];
    symlinkSync(target, discoveryIn(cwd));
    expect([(await mockFor({ cwd })).token, readFileSync(target, "utf8")]).toEqual([tokenIn(cwd), "kept"]);
  });
});
