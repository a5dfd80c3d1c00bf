import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startMock } from "../../mock-server/index.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { eventually, published, send, startPython } from "./helpers.ts";

const BULKY = { tools: { bulky: { handler: (args) => args.letter.repeat(4e6) } } };

describe.skipIf(process.platform === "win32")("record", () => {
  test.each([
    ["Ctrl-C, twice", ({ proxy }) => proxy.process.kill("SIGINT") && proxy.process.kill("SIGINT")],
    ["a sidecar that stops", ({ sidecar }) => sidecar.process.kill("SIGTERM")],
    ["a sidecar that dies", ({ sidecar }) => sidecar.process.kill("SIGKILL")],
  ])("loses nothing to %s", async (_ending, end) => {
    const [sidecar, cwd] = [await startPython(), scratchFolder()];
    const proxy = await published(cli(["record", sidecar.url, "--out", "out.yaml", "--cwd", "."], { cwd }), cwd);
    send(proxy, "/tools/conformance-wait", { args: { ms: 60_000, key: "k" } }).catch(() => {});
    const log = () => send(sidecar, "/tools/conformance-log", { args: { key: "k" } });
    await eventually(async () => expect((await log()).result.details.started).toBe(1));
    await send(proxy, "/tools/conformance-echo", { args: { text: "last" } });
    end({ sidecar, proxy });

    expect(await proxy.process).toMatchObject({ exitCode: 0, stderr: "" });
    const { tools, timeline } = parse(readFileSync(join(cwd, "out.yaml"), "utf8"));
    expect(tools["conformance-echo"].cases[0].result.details).toEqual({ text: "last" });
    expect(tools["conformance-wait"].cases[0]).toMatchObject({ progress: [{}], error: { code: "cancelled" } });
    expect(timeline).toBeUndefined();
    expect(existsSync(proxy.path)).toBe(false);
  });

  test.each([
    ["a refused token", ({ origin }) => [origin, "--token", "wrong"], /refused the token/],
    ["no token", ({ origin }) => [origin], /no token/],
    ["a port in use", ({ url }) => [url, "--port", new URL(url).port], /port \d+ is in use/],
    ["a live sidecar's folder", ({ url, folder }) => [url, "--cwd", folder], /belongs to a sidecar that is running/],
    ["an unwritable folder", ({ url }) => [url, "--out", "out.yaml/below.yaml"], /cannot be written/],
    ["a name that the mock cannot play", ({ url }) => [url, "--out", "out.ts"], /must end in/],
    ["its URL as --out", ({ url }) => [url, "--out", url], /session=\[token\]. is invalid. It must be a path/],
    ["the discovery file as --out", ({ url, path }) => [url, "--out", path], /would overwrite/],
  ])("names %s, and harms no file", async (_problem, argsFor, message) => {
    const [sidecar, cwd] = [await startPython(), scratchFolder()];
    const discovery = readFileSync(sidecar.path, "utf8");
    writeFileSync(join(cwd, "out.yaml"), "precious");
    const ran = await cli(["record", "--out", "out.yaml", ...argsFor(sidecar)], { cwd });
    expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(message) });
    expect(readdirSync(cwd)).toEqual(["out.yaml"]);
    expect(readFileSync(join(cwd, "out.yaml"), "utf8")).toBe("precious");
    expect(readFileSync(sidecar.path, "utf8")).toBe(discovery);
  });

  test("names the copy of an earlier file, and stops at its limit with a recording that plays", async () => {
    const [mock, cwd] = [await startMock({ scenario: BULKY }), scratchFolder()];
    onTestFinished(() => mock.close());
    writeFileSync(join(cwd, "out.yaml"), "precious");
    const proxy = await published(cli(["record", mock.url, "--out", "out.yaml", "--cwd", "."], { cwd }), cwd);
    for (const letter of "abcde") await send(proxy, "/tools/bulky", { args: { letter } }).catch(() => {});

    const { exitCode, stdout, stderr, all } = await proxy.process;
    expect(exitCode).toBe(2);
    expect(stdout).toMatch(/kept as out\.old-1\.yaml.*Saved \d+ tools, 3 calls/s);
    expect(stderr).toContain("stopped at the limit of 16 MiB");
    expect(all).not.toContain(mock.token);
    const replay = await startMock({ scenario: join(cwd, "out.yaml") });
    onTestFinished(() => replay.close());
    const { result } = await send(replay, "/tools/bulky", { args: { letter: "c" } });
    expect(result.content[0].text === "c".repeat(4e6)).toBe(true);
  });

  test("sends nothing through HTTP_PROXY", async () => {
    const [sidecar, cwd, proxied] = [await startPython(), scratchFolder(), []];
    const httpProxy = createServer((socket) => proxied.push(socket.destroy())).listen(0, "127.0.0.1");
    onTestFinished(() => void httpProxy.close());
    await once(httpProxy, "listening");
    const address = `http://127.0.0.1:${Object(httpProxy.address()).port}`;
    // Only newer versions of Node obey these variables, so the global fetch is also made to go there.
    const obey = `const f=fetch;globalThis.fetch=(url,init)=>f("${address}",init)`;
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(obey)}`;
    const env = {
      NODE_USE_ENV_PROXY: "1",
      HTTP_PROXY: address,
      http_proxy: address,
      NO_PROXY: "",
      no_proxy: "",
      NODE_OPTIONS,
    };
    const proxy = await published(cli(["record", sidecar.url, "--out", "out.json", "--cwd", "."], { cwd, env }), cwd);
    await send(proxy, "/tools/conformance-echo", { args: { text: "direct" } });
    proxy.process.kill("SIGINT");
    expect(await proxy.process).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("1 call") });
    expect(proxied).toEqual([]);
  });

  test("names a sidecar that is gone", async () => {
    const sidecar = await startPython();
    sidecar.process.kill("SIGKILL");
    await sidecar.process;
    const ran = await cli(["record", "--out", "out.yaml"], { cwd: sidecar.folder });
    expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("No answer from") });
  });
});
