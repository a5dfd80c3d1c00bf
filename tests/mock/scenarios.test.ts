import { renameSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { call, drained, eventually, listen, mockFor, saved, send, textOf } from "./support.ts";

const withTool = (tool, more = {}) => mockFor({ scenario: { tools: { tool }, ...more }, clock: "manual" });

describe("tools", () => {
  test("are listed exactly, and from nothing without `extends`", async () => {
    const listing = {
      description: "d",
      parameters: true,
      guiCallable: false,
      mutating: false,
      owner: "o",
      sourceInfo: [1],
    };
    const mock = await withTool(listing, { fixtures: false });
    expect((await send(mock, "/tools")).result).toEqual([{ name: "tool", ...listing }]);
    expect((await send(mock, "/state")).result).toMatchObject({ todos: [], goal: null });
  });

  test("choose an outcome by arguments, and in sequence for each case", async () => {
    const mock = await withTool({
      text: "other {{args.env}} {{args.nothing}}",
      cases: [
        { args: { env: "prod" }, sequence: [{ text: "first" }, { text: "again" }] },
        { when: { env: "prod", flags: { force: true } }, text: "forced" },
      ],
    });
    const answers = [];
    const forced = { env: "prod", flags: { force: true, dry: false } };
    for (const args of [{ env: "prod" }, forced, { env: "prod" }, { env: "prod" }, { env: "prod", x: 1 }]) {
      answers.push(textOf(await call(mock, "tool", args)));
    }
    expect(answers).toEqual(["first", "forced", "again", "again", "other prod {{args.nothing}}"]);
  });

  test("report progress, wait, change state and push events, in that order", async () => {
    const effects = { state: { swarm: "{{args.size}}" }, events: [{ name: "grown" }] };
    const mock = await withTool({
      progress: [1, 2],
      progressIntervalMs: 10,
      delayMs: 100,
      ...effects,
      result: { terminate: true },
    });
    const stream = await listen(mock);
    const reply = call(mock, "tool", { size: 3 });
    await stream.next("tool.progress");
    await mock.advance(119);
    expect([await drained(mock, stream), mock.state().swarm]).toEqual([["tool.progress", "tool.progress"], null]);
    await mock.advance(1);
    expect((await reply).result).toMatchObject({ content: [], terminate: true });
    expect((await drained(mock, stream)).slice(2)).toEqual(["state.changed", "grown", "tool.invoked"]);
    expect(mock.state().swarm).toBe(3);
  });

  test("that push `state.changed` themselves get no second one", async () => {
    const mock = await withTool({ state: { todos: [1] }, events: [{ name: "state.changed", payload: "mine" }] });
    await call(mock, "tool");
    expect(mock.journal({ kind: "event" }).map(({ name }) => name)).toEqual(["state.changed", "tool.invoked"]);
  });

  test.each([
    [{ message: "boom" }, 500, "tool_error", [{ ok: false, cancelled: false }]],
    [{ code: "cancelled" }, 499, "cancelled", [{ ok: false, cancelled: true }]],
    [{ code: "stale_tool" }, 409, "stale_tool", []],
    [{ code: "teapot", status: 418 }, 418, "teapot", [{ ok: false }]],
  ])("fail with %o, and `tool.invoked` agrees", async (error, status, code, invoked) => {
    const mock = await withTool({ error });
    expect(await call(mock, "tool")).toMatchObject({ status, code });
    expect(mock.journal({ name: "tool.invoked" }).map(({ body }) => body)).toMatchObject(invoked);
  });

  test("of the base gain a case and keep working, or are replaced and keep their listing", async () => {
    const tools = {
      todo: { cases: [{ when: { action: "clear" }, error: {} }] },
      bash: { guiCallable: true, text: "ran" },
    };
    const mock = await mockFor({ scenario: { extends: "default", tools } });
    expect((await call(mock, "todo", { action: "clear" })).status).toBe(500);
    expect(textOf(await call(mock, "todo", { action: "get", id: "0" }))).toContain("Sketch");
    expect((await call(mock, "bash")).code).toBe("invalid_args");
    expect(textOf(await call(mock, "bash", { command: "ls" }))).toBe("ran");
  });
});

test("permission rules allow, deny and ask, and leave the fixtures alone", async () => {
  const mock = await mockFor({ scenario: "approvals" });
  const stream = await listen(mock);
  expect((await call(mock, "todo", { action: "list" })).status).toBe(200);
  expect((await call(mock, "conformance-echo", { text: "" })).status).toBe(200);
  expect(await call(mock, "todo", { action: "clear" })).toMatchObject({
    status: 403,
    error: expect.stringContaining("policy"),
  });

  const create = { action: "create", subject: "x" };
  const denied = call(mock, "todo", create);
  const approval = await mock.nextApproval();
  expect(await stream.next("permission.request")).toEqual({ ...approval, tool: "todo", args: create });
  await send(mock.control, `/api/approvals/${approval.id}`, { allow: false, reason: "not now" });
  expect(await denied).toMatchObject({ code: "permission_denied", error: "not now" });
  expect(mock.state().todos).toHaveLength(4);

  const allowed = call(mock, "todo", create);
  mock.decide((await mock.nextApproval()).id, { allow: true });
  expect([(await allowed).status, mock.state().todos.length]).toEqual([200, 5]);

  const cancelled = call(mock, "todo", create, { invokeId: "i" });
  await mock.nextApproval();
  await send(mock, "/cancel", { invokeId: "i" });
  expect([(await cancelled).status, mock.status().approvals]).toEqual([499, []]);
});

test("a timeline plays on the clock, and stops with its scenario", async () => {
  const timeline = [
    { everyMs: 100, times: 2, events: [{ name: "twice", payload: "{{count}}" }] },
    { atMs: 150, events: [{ name: "once" }], faults: { crlf: true } },
    { atMs: 5000, events: [{ name: "never" }] },
  ];
  const mock = await mockFor({ scenario: { timeline }, clock: "manual" });
  const start = mock.status().clock.now;
  await mock.advance(1000);
  expect(mock.status().faults).toEqual({ crlf: true });
  expect(mock.journal().map(({ name, at, body }) => [name, at - start, body])).toEqual([
    ["twice", 100, 1],
    ["once", 150, null],
    ["twice", 200, 2],
  ]);
  await mock.useScenario({});
  await mock.advance(10_000);
  expect(mock.journal({ name: "never" })).toEqual([]);
});

test.each(BUILT_IN_SCENARIOS)("the scenario %s plays for a minute with no warning", async (scenario) => {
  const mock = await mockFor({ scenario, clock: "manual" });
  expect((await send(mock, "/conversation/messages", { text: "hello" })).status).toBe(200);
  await mock.advance(60_000);
  expect([mock.status().scenario.name, mock.warnings]).toEqual([scenario, []]);
});

describe("hot reload", () => {
  const forms = {
    yaml: (text) => `tools:\n  tool:\n    text: ${text}\n`,
    ts: (text) => `import { defineScenario } from "ucl-conformance/mock";
const text: string = "${text}";
export default defineScenario({ tools: { tool: { handler: () => text } } });`,
    mjs: (text) => `export default { tools: { tool: { handler: () => "${text}" } } };`,
    cjs: (text) => `module.exports = { tools: { tool: { handler: () => "${text}" } } };`,
  };

  test.each(Object.keys(forms))("takes up an edit of a .%s file, and keeps streams connected", async (extension) => {
    const file = saved(`my scenario.${extension}`, forms[extension]("old"));
    const mock = await mockFor({ scenario: file, watch: true });
    const stream = await listen(mock);
    expect(textOf(await call(mock, "tool"))).toBe("old");
    writeFileSync(file, forms[extension]("newer"));
    await stream.next("state.changed");
    expect(textOf(await call(mock, "tool"))).toBe("newer");
  });

  test("keeps the last good scenario when its module is emptied", async () => {
    const file = saved("s.mjs", 'export default { tools: { tool: { text: "old" } } };');
    const mock = await mockFor({ scenario: file, watch: true });
    writeFileSync(file, "");
    await eventually(() => expect(mock.warnings.join()).toContain("has no default export"));
    expect(textOf(await call(mock, "tool"))).toBe("old");
  });

  test("keeps the last good scenario through a broken edit and a removal, and recovers", async () => {
    const file = saved("s.yaml", forms.yaml("old"));
    const mock = await mockFor({ scenario: file, watch: true });
    writeFileSync(file, "tools:\n  tool:\n    delayMs: soon\n");
    await eventually(() => expect(mock.warnings.join()).toContain(`${file}:3: $.tools.tool.delayMs must be number`));
    expect(mock.status().scenario.error).toContain(":3:");
    rmSync(file);
    await eventually(() => expect(mock.status().scenario.error).toContain("no such file"));
    expect(textOf(await call(mock, "tool"))).toBe("old");

    writeFileSync(`${file}.swap`, forms.yaml("newer"));
    renameSync(`${file}.swap`, file);
    await eventually(async () => expect(textOf(await call(mock, "tool"))).toBe("newer"));
    expect(mock.status().scenario.error).toBeUndefined();
  });
});
