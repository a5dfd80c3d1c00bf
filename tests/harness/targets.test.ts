import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveTarget } from "../../harness/sidecar/target.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { listening, variant } from "../support/sidecars.ts";

const ONE_CHECK = ["--only", "health.shape"];

test("every form of target finds the sidecar", async () => {
  const { url, origin, port, token, cwd, discoveryPath } = await variant();
  const forms = [
    [[url]],
    [[`${origin}/events?session=${token}`]],
    [[`localhost:${port}`, "--token", token]],
    [[`http://localhost:${port}`], { env: { UCL_TOKEN: token } }],
    [[url], { env: { UCL_TOKEN: "of-another-sidecar" } }],
    [[discoveryPath]],
    [[cwd]],
    [[join(cwd, ".workflow")]],
    [[], { cwd }],
  ];
  for (const [args, options] of forms) {
    const { exitCode, all } = await command([...args, ...ONE_CHECK], options);
    expect({ args, exitCode, all }).toMatchObject({ exitCode: 0, all: expect.stringContaining("1 passed") });
  }
});

test("a discovery file that Windows has saved gives the same result", async () => {
  const { discoveryPath } = await variant();
  const copy = join(scratchFolder(), "my gui.json");
  writeFileSync(copy, `\uFEFF\r\n${readFileSync(discoveryPath, "utf8").replaceAll("\n", "\r\n")}\r\n`);
  chmodSync(copy, 0o600);
  const { exitCode, all } = await command([copy, "--only", "discovery.*,health.*", "--verbose"]);
  expect(all).toMatch(/^pass +discovery\.shape/m);
  expect(exitCode).toBe(0);
});

test("a target outside loopback is refused before anything is sent", () => {
  // Resolving opens no connection, so this reaches no one even if the refusal breaks.
  for (const target of [
    "http://sidecar.example:4100",
    "192.0.2.1:4100",
    "http://127.0.0.1.sidecar.example/",
    "0.0.0.0:4100",
  ]) {
    expect(() => resolveTarget(target)).toThrow(/not a loopback address, so nothing was sent/);
  }
  expect(resolveTarget("192.0.2.1:4100", { allowRemote: true }).origin).toBe("http://192.0.2.1:4100");
});

describe("exit 2, with the cause and the next step", () => {
  async function expectCannotTest(args, cause, nextStep, options = {}) {
    const { exitCode, stderr } = await command(args, options);
    expect(stderr).toMatch(cause);
    expect(stderr).toMatch(nextStep);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(exitCode).toBe(2);
  }

  test("when nothing is listening", async () => {
    const sidecar = await variant();
    await sidecar.close();
    await expectCannotTest([sidecar.url], /Nothing is listening at/, /Start the sidecar/);
  });

  test("when the token is refused or absent", async () => {
    const { origin } = await variant();
    await expectCannotTest([`${origin}/?session=not-the-token`], /refused the token/, /UCL_TOKEN/);
    await expectCannotTest([origin], /needs a token/, /UCL_TOKEN/);
  });

  test("when the token is refused by a sidecar that leaves /health open", async () => {
    const parts = { "access.authenticate": (authenticate) => (req) => req.path === "/health" || authenticate(req) };
    await expectCannotTest(
      [(await variant({ parts })).origin, "--token", "not-the-token"],
      /refused the token/,
      /gui\.json/,
    );
  });

  test("when the discovery file is stale", async () => {
    const sidecar = await variant({ parts: { discovery: (discovery) => ({ ...discovery, async remove() {} }) } });
    await sidecar.close();
    await expectCannotTest([sidecar.cwd], /gui\.json is probably stale/, /Start the sidecar again/);
  });

  test("when there is no discovery file, or a broken one", async () => {
    const cwd = scratchFolder();
    await expectCannotTest([], /No sidecar has published/, /--start/, { cwd });
    writeFileSync(join(cwd, "gui.json"), '{\n"token": "the-secret-token",\n"port": 1,,\n}');
    await expectCannotTest(
      ["gui.json"],
      /gui\.json:3: the discovery file is not JSON/,
      /^(?!.*secret).*writes the file anew/s,
      { cwd },
    );
  });

  test("when a filter matches nothing", async () => {
    const { url } = await variant();
    await expectCannotTest([url, "--only", "auth.wrong-tokn"], /matches no check/, /Did you mean auth\.wrong-token/);
    await expectCannotTest([url, "--skip", "nothing.*"], /matches no check/, /list/);
    await expectCannotTest([url, "--only", "auth.*", "--skip", "auth.*"], /leaves no check/, /Skip less/);
  });

  test("when the command line is wrong", async () => {
    await expectCannotTest(["dmeo"], /is no command, file, folder or URL/, /--help/);
    await expectCannotTest(["--timeout", "soon"], /--timeout/, /whole number/);
    await expectCannotTest(["--require", "invok"], /is no profile/, /core, invoke/);
    await expectCannotTest(["--probe", "todo={action}"], /--probe/, /JSON object/);
  });

  test("when the server accepts and stays silent", async () => {
    const origin = await listening(createTcpServer());
    await expectCannotTest(
      [origin, "--token", "any-token", "--timeout", "300"],
      /accepts connections, but .* no reply within 300 ms/,
      /--timeout/,
    );
  });
});

test.for([
  ["text", "text/plain", "OK"],
  ["an envelope", "application/json", '{"ok":true,"result":{"healthy":true,"sessionId":"s"}}'],
])("a server that answers 200 with %s to everything exits 1", async ([, type, body]) => {
  const server = createServer((req, res) =>
    req.resume().on("end", () => res.writeHead(200, { "content-type": type }).end(body)),
  );
  const { exitCode, stdout } = await command([
    await listening(server),
    "--token",
    "any-token-at-all",
    "--only",
    "auth.*",
  ]);
  expect(stdout).toMatch(/^FAIL +auth\.missing-token/m);
  expect(exitCode).toBe(1);
});

test("HTTP_PROXY does not capture the traffic", async () => {
  let proxied = 0;
  const proxy = await listening(createTcpServer(() => proxied++));
  const env = { HTTP_PROXY: proxy, http_proxy: proxy, NODE_USE_ENV_PROXY: "1", NO_PROXY: "", no_proxy: "" };
  const { exitCode } = await cli([(await variant()).url, "--only", "health.*,events.opens,http.split-request"], {
    env,
  });
  expect({ exitCode, proxied }).toEqual({ exitCode: 0, proxied: 0 });
});
