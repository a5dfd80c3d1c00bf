// "Not run" is for what the suite lacks, never for a wrong answer to a right request.
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { checkSidecar } from "../../harness/index.ts";
import { shellCommand } from "../../harness/text/words.ts";
import { Refusal } from "../../mock-server/core/refusal.ts";
import { intercept, onMessage } from "../subjects/variant/changes.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { checkVariant, findings, idsWith, resultOf, variant } from "../support/sidecars.ts";

const refuse = (code, status) => {
  throw new Refusal(code, "No", status);
};

describe("a message", () => {
  const run = { only: ["conversation"], require: ["conversation"], strict: true };

  test("that is refused is one failure", async () => {
    const report = await checkVariant({ parts: onMessage(() => refuse("bad_request")) }, run);
    expect(idsWith("fail", report)).toEqual(["conversation.takes-message"]);
    expect(resultOf(report, "conversation.frames").message).toContain("conversation.takes-message");
  });

  test("that is taken and dropped is one failure", async () => {
    const report = await checkVariant({ parts: onMessage(() => ({ turnId: "t" })) }, { ...run, timeoutMs: 2500 });
    expect(idsWith("fail", report)).toEqual(["conversation.takes-message"]);
  });

  test("that finds no room while the agent is replying to somebody else is no failure", async () => {
    const turn = { id: "q", role: "user", origin: { kind: "user-input" }, parts: [] };
    const asked = { prepare: ({ conversation }) => conversation.emit({ kind: "turn", turn }) };
    const parts = [asked, onMessage(() => refuse("rate_limited"))];
    const report = await checkVariant({ parts }, { ...run, only: ["conversation.{takes-message,history}"] });
    expect([report.verdict, idsWith("not-run", report)]).toEqual(["conforms", ["conversation.takes-message"]]);
  });

  test.for([404, 405])("that gets a %i shows that the route is absent", async (status) => {
    const report = await checkVariant({ parts: onMessage(() => refuse("not_found", status)) }, run);
    expect(findings(report).filter((finding) => finding.startsWith("conversation."))).toEqual([]);
    expect(idsWith("pass", report)).toEqual(
      ["auth", "history", "stays-open", "heartbeat", "headers-at-once"].map((name) => `conversation.${name}`),
    );
  });

  test.for([
    ["internal", ["conversation.prompt"]],
    ["rate_limited", []],
  ])("after the first that gets %s fails %j", async ([code, failed]) => {
    const parts = onMessage((usual, text) => (text.length > 1000 ? usual() : refuse(code)));
    const start = { ...run, only: ["conversation.{takes-message,no-loss,prompt}"] };
    const report = await checkVariant({ parts }, start);
    expect(idsWith("fail", report).sort()).toEqual(failed);
    expect(resultOf(report, "conversation.takes-message").status).toBe("pass");
  });
});

test("a sidecar that has a session, and denies it to every call, fails", async () => {
  const parts = { "invocation.invoke": () => () => refuse("no_context") };
  const report = await checkVariant({ parts }, { only: ["invoke.result-shape"] });
  expect(findings(report)).toEqual([expect.stringContaining("It has a session")]);
});

test("a request for traffic that gets no reply fails, if no other failure explains it", async () => {
  const parts = {
    prepare: ({ server }) =>
      server.http.prependListener("request", (req) => req.url.startsWith("/state/todos") && req.socket.destroy()),
  };
  const alone = await checkVariant({ parts }, { only: ["envelope.json", "health.shape"] });
  expect(idsWith("fail", alone)).toEqual(["envelope.json"]);
  const explained = await checkVariant({ parts }, { only: ["envelope.json", "state.subsystem-wrapped"] });
  expect(idsWith("fail", explained)).toEqual(["state.subsystem-wrapped"]);
});

test.for(["EADDRNOTAVAIL", "EMFILE"])("%s on the suite's own machine is no verdict on the sidecar", async (code) => {
  const paths = new Set();
  const { url, port } = await variant({ parts: intercept(({ path }) => void paths.add(path)) });
  const { connect } = Socket.prototype;
  const failing = vi.spyOn(Socket.prototype, "connect").mockImplementation(function (...args) {
    if (!paths.has("/cancel") || args.flat()[0].port !== port) return connect.apply(this, args);
    setImmediate(() => this.destroy(Object.assign(new Error(`connect ${code}`), { code })));
    return this;
  });
  onTestFinished(() => failing.mockRestore());
  // In the middle of a run, and at its start.
  for (const _ of [1, 2]) {
    await expect(checkSidecar({ target: url, only: ["core"] })).rejects.toThrow(/^This machine could not open/);
  }
});

describe.runIf(process.platform === "linux")("as on Windows, where a stop is a forced kill", () => {
  function lifecycleOf(firstLine) {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "taskkill"), '#!/bin/sh\nkill -9 "$2"\n', { mode: 0o755 });
    // The command still has to go through a POSIX shell.
    const pretend = `import cp from "node:child_process"; import { syncBuiltinESMExports } from "node:module";
      const { spawn } = cp;
      cp.spawn = (file, args, options) => spawn("/bin/sh", ["-c", "exec " + file], { ...options, shell: false });
      syncBuiltinESMExports();
      const kill = process.kill.bind(process);
      process.kill = (pid, signal) => kill(pid, signal && "SIGKILL");
      Object.defineProperty(process, "platform", { value: "win32" });`;
    writeFileSync(join(cwd, "windows.mjs"), pretend);
    const script = `import json, runpy, sys, threading, time
sys.path.insert(0, sys.argv[1])
def tell():
    while True:
        try: token = json.load(open(".workflow/gui.json"))["token"]; ${firstLine}; return
        except OSError: time.sleep(0.001)
threading.Thread(target=tell, daemon=True).start()
runpy.run_path(sys.argv.pop() + "/sidecar.py", run_name="__main__")`;
    const start = shellCommand(["python3", "-c", script, join(ROOT, "fixtures/python-sidecar")]);
    const env = {
      NODE_OPTIONS: `--import ${pathToFileURL(join(cwd, "windows.mjs"))}`,
      PATH: cwd + delimiter + process.env.PATH,
      PYTHONUNBUFFERED: undefined,
    };
    const args = ["--start", start, "--only", "lifecycle", "--require", "lifecycle", "--json", "-"];
    return cli(args, { cwd, env }).then(({ stdout }) => JSON.parse(stdout));
  }

  test("a Python sidecar that prints its token is found out", async () => {
    expect(idsWith("warn", await lifecycleOf("print(token)"))).toEqual(["auth.token-not-logged"]);
  });

  test("one that holds it in a buffer does not pass, and the guide's four checks meet --require", async () => {
    const report = await lifecycleOf('globals()["held"] = open(1, "w", closefd=False); held.write(token)');
    expect(resultOf(report, "auth.token-not-logged").status).toBe("not-run");
    expect([report.verdict, idsWith("pass", report).length, report.checks.length]).toEqual(["conforms", 4, 13]);
  });
});
