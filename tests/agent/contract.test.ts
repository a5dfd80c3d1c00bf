import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { agent, said, tool } from "./support.ts";

const published = (path) => JSON.parse(readFileSync(path, "utf8"));

test("the options show in the handle, the file and the routes", async () => {
  const free = await agent();
  await free.sidecar.close();
  const { port } = free.sidecar;
  const getHealth = async () => ({ load: 3, healthy: false, sessionId: "other" });
  const { sidecar, cwd, ask, stream } = await agent({
    port,
    token: "a+b",
    discoveryDir: "a/b",
    heartbeatMs: 5,
    getHealth,
  });
  const url = `http://127.0.0.1:${port}/?session=a%2Bb`;
  const discoveryPath = join(cwd, "a/b/gui.json");
  expect(sidecar).toMatchObject({ url, port, address: "127.0.0.1", token: "a+b", sessionId: "one", discoveryPath });
  expect(published(discoveryPath)).toMatchObject({ url, sessionId: "one", pid: process.pid });
  expect((await ask("/health")).result).toEqual({ healthy: true, sessionId: "one", approvalMode: null, load: 3 });
  const read = await stream();
  await vi.waitFor(() => expect(read.text).toContain(": ping"));
});

test("it counts its streams, and replays as much as eventLogMaxBytes allows", async () => {
  const { sidecar, stream } = await agent({ eventLogMaxBytes: 25 });
  for (const name of ["first", "second", "third"]) sidecar.pushEvent(name, "éééé");
  const read = await stream();
  await vi.waitFor(() => expect(read.text.match(/(?<=event: )\w+/g)).toEqual(["second", "third"]));
  expect(sidecar.sseClientCount()).toBe(1);
  read.close();
  await vi.waitFor(() => expect(sidecar.sseClientCount()).toBe(0));
});

test("tools and state are read for each request", async () => {
  const [tools, todos] = [[], []];
  const gateway = { mode: () => "plan", authorize: async () => {} };
  const { ask, call } = await agent({ tools: async () => tools, state: { todos: async () => todos }, gateway });
  expect(await call("late")).toMatchObject({ code: "not_invocable" });
  tools.push(tool("late"));
  todos.push("one");
  expect(await call("late")).toMatchObject({ result: said("late") });
  const absent = { workflow: null, goal: null, plan: null, teammates: null, swarm: null };
  expect((await ask("/state")).result).toEqual({ ...absent, todos: ["one"], approvalMode: "plan", sessionId: "one" });
  expect((await ask("/state/todos")).result).toEqual({ todos: ["one"] });
});

describe("the discovery file", () => {
  test("waits for publishDiscovery, which does nothing once it is too late", async () => {
    const { sidecar, cwd } = await agent({ writeDiscovery: false });
    const path = join(cwd, ".workflow/gui.json");
    expect([await sidecar.publishDiscovery(() => false), sidecar.discoveryPath]).toEqual([false, undefined]);
    expect(existsSync(path)).toBe(false);
    expect([await sidecar.publishDiscovery(() => true), sidecar.discoveryPath]).toEqual([true, path]);
    sidecar.close();
    expect([existsSync(path), await sidecar.publishDiscovery(), existsSync(path)]).toEqual([false, false, false]);
  });

  test("goes to the newest server, and an older one leaves it there", async () => {
    const cwd = scratchFolder();
    const [older, newer] = [await agent({ cwd }), await agent({ cwd })];
    await older.sidecar.close();
    expect(published(newer.sidecar.discoveryPath).port).toBe(newer.sidecar.port);
  });
});

test("close runs each handler once and at once, whatever the others do", async () => {
  const { sidecar, stream } = await agent();
  const [heard, read] = [[], await stream()];
  const warnings = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  sidecar.onClose(() => sidecar.close("again").missing.field);
  sidecar.onClose((reason) => heard.push(reason));
  sidecar.onClose(() => heard.push("removed"))();
  const closing = sidecar.close("restart");
  expect(heard).toEqual(["restart"]);
  await closing;
  sidecar.onClose((reason) => heard.push(`late ${reason}`));
  expect(heard).toEqual(["restart", "late restart"]);
  await vi.waitFor(() => expect(read.text).toContain('event: server-close\ndata: {"reason":"restart"}'));
  expect(warnings).toHaveBeenCalledOnce();
  warnings.mockRestore();
});

describe("registerRoute", () => {
  test("gives the handler its request, behind the token", async () => {
    const { sidecar, ask } = await agent();
    sidecar.registerRoute("POST", "/notes/:id/lines/:line", ({ params, query, body, raw }) => ({
      result: { params, view: query.get("view"), body, method: raw.method },
    }));
    const result = { params: { id: "a/b", line: "7" }, view: "all", body: { text: "x" }, method: "POST" };
    expect(await ask("/notes/a%2Fb/lines/7?view=all", { text: "x" })).toEqual({ status: 200, ok: true, result });
    expect(await ask("/notes/a/lines/7", {}, { headers: { authorization: "" } })).toMatchObject({ status: 403 });
    expect(await ask("/notes/a/lines/7")).toMatchObject({ status: 404 });
  });

  test.each([
    [
      { result: 0, status: 201 },
      { status: 201, ok: true, result: 0 },
    ],
    [{}, { status: 200, ok: true, result: null }],
    [{ result: () => {} }, { status: 500, ok: false, error: expect.any(String), code: "internal" }],
    [{ status: 204 }, { status: 204 }],
    [{ error: "no" }, { status: 400, ok: false, error: "no" }],
    [
      { error: "no", code: "mine", status: 410 },
      { status: 410, ok: false, error: "no", code: "mine" },
    ],
    [{ status: 100 }, { status: 500, ok: false, error: expect.any(String), code: "internal" }],
  ])("answers %o", async (given, reply) => {
    const { sidecar, ask } = await agent();
    sidecar.registerRoute("GET", "/mine", () => given);
    expect(await ask("/mine")).toEqual(reply);
  });

  test.each(["/items:batch", "/a%20b", "/a b"])("finds %s", async (pattern) => {
    const { sidecar, ask } = await agent();
    sidecar.registerRoute("GET", pattern, () => ({ result: "found" }));
    expect((await ask(pattern.replace(" ", "%20"))).result).toBe("found");
  });

  test("takes the place of a route with the same path, and of no other", async () => {
    const { sidecar, ask } = await agent();
    sidecar.registerRoute("GET", "/:any/:other", () => ({ result: "wide" }));
    expect((await ask("/state/goal")).result).toEqual({ goal: null });
    sidecar.registerRoute("GET", "/state/:name", ({ params }) => ({ result: params }));
    expect((await ask("/state/goal")).result).toEqual({ name: "goal" });
  });
});
