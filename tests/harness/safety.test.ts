import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { nearMisses, Secrets } from "../../harness/runner/secrets.ts";
import { refuseRealCalls } from "../../harness/sidecar/run/stages.ts";
import { changeReply, intercept } from "../subjects/variant/changes.ts";
import { scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { CROWD_CHECKS, checkVariant, FLOOD_CHECKS, findings, idsWith, variant } from "../support/sidecars.ts";

const realTool = (name, guiCallable = true) => ({
  name,
  description: "A real tool",
  parameters: { type: "object", properties: { action: { type: "string" } }, required: ["action"] },
  guiCallable,
  mutating: false,
  owner: "agent",
  execute: async () => ({ content: [] }),
});
const REAL_TOOLS = [realTool("todo"), realTool("bash", false), realTool("constructor")];
const openToAll = { "access.authenticate": () => () => true };

/** A sidecar with real tools, and every request that named one of them or posted a message. */
function watched(options, parts = {}) {
  const named = [];
  const calls = [];
  const isReal = (path) =>
    REAL_TOOLS.some(({ name }) => decodeURI(path.replaceAll("%zz", "")).split("/").includes(name));
  // Only the fixture tools show that a sidecar is there to be tested.
  const isMessage = (path) => path.endsWith("/messages") && !options.fixtures;
  const watching = [
    intercept(({ method, path }) => void (method !== "GET" && (isReal(path) || isMessage(path)) && named.push(path))),
    {
      "invocation.invoke": (invoke) => (name, body, req) => {
        if (name === "todo") calls.push(JSON.stringify(body.args));
        return invoke(name, body, req);
      },
    },
  ];
  return { sidecar: { tools: REAL_TOOLS, ...options, parts: [parts, ...watching] }, named, calls };
}

describe("a default run names no real tool", () => {
  test("on a correct sidecar, which conforms with the rest not run", async () => {
    const { sidecar, named } = watched({ fixtures: false });
    const report = await checkVariant(sidecar, { strict: true });
    expect(named).toEqual([]);
    expect(report.verdict).toBe("conforms");
    const invoke = report.checks.filter(({ profile }) => profile === "invoke");
    expect(invoke.filter(({ status, message }) => status !== "not-run" || !message.includes("fixture tools"))).toEqual(
      [],
    );
  });

  test.for([false, true])("on one with broken authentication (fixture tools: %s)", async (fixtures) => {
    const { sidecar, named } = watched({ fixtures }, openToAll);
    const report = await checkVariant(sidecar, { skip: ["conversation", ...FLOOD_CHECKS, ...CROWD_CHECKS] });
    expect(named).toEqual([]);
    expect(idsWith("fail", report)).toContain("auth.missing-token");
  });

  test("even if a check tried to", () => {
    const run = { listedTools: new Map([["todo", true]]), probes: [{ tool: "todo", args: { action: "list" } }] };
    const calling =
      (args, context = run) =>
      () =>
        refuseRealCalls(context, { method: "POST", path: "/tools/todo", json: { args } });
    expect(calling({ action: "clear" })).toThrow(/may be a real tool/);
    expect(calling({ action: "list" }, { probes: [] })).toThrow(/may be a real tool/);
    expect(calling({ action: "list" })).not.toThrow();
  });
});

describe("--probe", () => {
  const probe = { tool: "todo", args: { action: "list" } };

  test("unlocks what one call can show, and sends only that call", async () => {
    const { sidecar, named, calls } = watched({ fixtures: false });
    const report = await checkVariant(sidecar, { probe, require: ["invoke"] });
    expect(findings(report)).toEqual([]);
    const unlocked = ["invoke.result-shape", "invoke.tool-call-id", "events.invoked-on-result", "replay.after-cursor"];
    expect(idsWith("pass", report)).toEqual(expect.arrayContaining(unlocked));
    expect(new Set(named)).toEqual(new Set(["/tools/todo"]));
    expect(new Set(calls)).toEqual(new Set(['{"action":"list"}']));
    expect(calls.length).toBeLessThan(100);
    expect(report).toMatchObject({ verdict: "incomplete", lacking: ["invoke"] });
  });

  test("catches a faulty replay", async () => {
    const { sidecar } = watched({ fixtures: false }, { "events.cursor": () => () => undefined });
    expect(idsWith("fail", await checkVariant(sidecar, { probe, only: ["replay.*"] }))).toEqual([
      "replay.after-cursor",
    ]);
  });

  test("keeps its arguments out of the output and the reports", async () => {
    const secret = "hunter2-is-the-password";
    const quotesThem = changeReply("ok", ({ body }, req) => ({
      body: req.body?.args ? JSON.stringify({ ok: true, result: req.body.args }) : body,
    }));
    const { url } = await variant(watched({ fixtures: false }, quotesThem).sidecar);
    const args = ["--probe", `todo={"action":"${secret}"}`, "--only", "invoke.result-shape", "--json", "-"];
    const { exitCode, all } = await command([url, ...args]);
    expect(exitCode, all).toBe(1);
    expect(all).toContain("UCL_PROBE");
    expect(all).not.toContain(secret);
  });

  test("cannot test with a call that does not succeed", async () => {
    const { url } = await variant(watched({ fixtures: false }).sidecar);
    const unlisted = await command([url, "--probe", "todos={}"]);
    expect(unlisted).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("does not list") });
    const invalid = await command([url, "--probe", "todo={}"]);
    expect(invalid).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("400 invalid_args") });
  });
});

describe("the token", () => {
  test("is in no output or report, in any form that was sent, when the sidecar echoes it", async () => {
    const token = "Zq8/xW3+vK7=pL2-mN9_rT4";
    const echo = (_, req) => ({
      status: 500,
      body: JSON.stringify({ ok: false, error: `${req.url} ${req.headers.authorization} ${token.toUpperCase()}` }),
    });
    const { url } = await variant({
      token,
      parts: ["unauthorized", "not_found", "not_invocable"].map((code) => changeReply(code, echo)),
    });
    const folder = scratchFolder();
    const formats = ["json", "junit", "html", "markdown"];
    const { exitCode, all } = await command([
      url,
      "--only",
      "core",
      ...formats.flatMap((format) => [`--${format}`, join(folder, format)]),
    ]);
    expect(exitCode).toBe(1);
    expect(all).toContain("[token]");
    const written = [all, ...formats.map((format) => readFileSync(join(folder, format), "utf8"))].join().toLowerCase();
    for (const form of [token, encodeURIComponent(token)]) {
      for (let at = 0; at + 6 <= form.length; at++) expect(written).not.toContain(form.slice(at, at + 6).toLowerCase());
    }
  });

  test.for(["abc", "secret", "0f8fad5b-d9cb-469f-a165-70867728950e"])("%s is hidden with its near misses", (token) => {
    const secrets = new Secrets();
    secrets.add(token);
    for (const form of [token, ...nearMisses(token).map(([, miss]) => miss)]) {
      expect(secrets.hide(`Bearer ${form}, in a fabric`)).toBe("Bearer [token], in a fabric");
    }
  });
});
