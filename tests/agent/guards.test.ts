import { runInNewContext } from "node:vm";
import { describe, expect, test, vi } from "vitest";
import { startSidecar } from "../../mock-server/agent/index.ts";
import { agent, never, said, tool } from "./support.ts";

const gatewayOf = (authorize) => ({ mode: () => "default", authorize });

test("by default it grants no CORS, has no fixture tool or conversation, and lists no private field", async () => {
  const { send, ask, call } = await agent({ tools: [{ name: "plain", execute: never, apiKey: "secret" }] });
  for (const method of ["GET", "OPTIONS"]) {
    const { headers, body } = await send("/health", { method, headers: { origin: "http://localhost:5173" } });
    await body.dump();
    expect(Object.keys(headers).filter((name) => name.startsWith("access-control"))).toEqual([]);
  }
  const defaults = { description: "", parameters: { type: "object" }, mutating: true, owner: "agent" };
  expect((await ask("/tools")).result).toEqual([{ name: "plain", guiCallable: false, ...defaults }]);
  for (const name of ["plain", "conformance-echo"]) expect(await call(name)).toMatchObject({ code: "not_invocable" });
  expect(await ask("/conversation")).toMatchObject({ status: 404 });
});

test.each([
  [{ token: "" }, /token/],
  [{ gateWay: {} }, /no option gateWay/],
  [{ gateway: () => {} }, /authorize and mode/],
  [{ fixtures: "false" }, /true or false/],
  [{ state: { todo: () => [] } }, /todos/],
  [{ tools: [tool("same"), tool("same")] }, /name of its own/],
  [{ tools: [tool("text", never, { parameters: "{}" })] }, /parameters/],
  [{ sessionId: undefined }, /sessionId/],
  [{ cwd: "/no/such/folder" }, /cannot write/],
])("it refuses to start with %o", async (options, message) => {
  await expect(startSidecar({ sessionId: "one", cwd: ".", ...options })).rejects.toThrow(message);
});

describe("the gateway", () => {
  test("sees only valid arguments, and may change them", async () => {
    const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
    const authorize = vi.fn(async (_name, input) => void Object.assign(input, { path: `safe/${input.path}` }));
    const read = tool("read", (_id, { path }) => said(path), { parameters });
    const { call } = await agent({ tools: [read], gateway: gatewayOf(authorize) });
    expect(await call("read", {})).toMatchObject({ code: "invalid_args" });
    expect(authorize).not.toHaveBeenCalled();
    expect(await call("read", { path: "a" })).toMatchObject({ result: said("safe/a") });
  });

  test("lets no tool run on an answer that could mean either", async () => {
    const { call } = await agent({ tools: [tool("any")], gateway: gatewayOf(async () => false) });
    expect(await call("any")).toMatchObject({ code: "authorization_error" });
  });

  test("cannot let in a tool that was withdrawn meanwhile", async () => {
    const tools = [tool("gone", vi.fn())];
    const [{ execute }] = tools;
    const { call } = await agent({ tools, gateway: gatewayOf(async () => void tools.pop()) });
    expect(await call("gone")).toMatchObject({ status: 409, code: "stale_tool" });
    expect(execute).not.toHaveBeenCalled();
  });
});

test("no tool starts after close, however long its list took", async () => {
  const execute = vi.fn();
  const { sidecar, call } = await agent({ tools: async () => [void sidecar.close(), tool("late", execute)].slice(1) });
  expect(await call("late")).toMatchObject({ code: "no_context" });
  expect(execute).not.toHaveBeenCalled();
});

test("an abort listener that throws is a warning, and one that was removed does not run", async () => {
  const [warnings, removed] = [vi.spyOn(process, "emitWarning").mockImplementation(() => {}), vi.fn()];
  function execute(_id, _args, signal) {
    signal.addEventListener("abort", () => undefined.kill());
    signal.onabort = () => Promise.reject(new Error("later"));
    signal.addEventListener("abort", removed);
    signal.removeEventListener("abort", removed);
    return never();
  }
  const { call } = await agent({ tools: [tool("careless", execute)] });
  expect(await call("careless", {}, { timeoutMs: 5 })).toMatchObject({ code: "cancelled" });
  expect([warnings.mock.calls.length, removed.mock.calls.length]).toEqual([2, 0]);
});

test("conformance-set-state covers the agent's value until that is put back", async () => {
  const todos = ["own"];
  const { ask, call } = await agent({ fixtures: true, state: { todos: () => todos } });
  const shown = async () => (await ask("/state")).result.todos;
  await call("conformance-set-state", { subsystem: "todos", value: null });
  expect([await shown(), todos]).toEqual([null, ["own"]]);
  await call("conformance-set-state", { subsystem: "todos", value: ["own"] });
  todos.push("newer");
  expect(await shown()).toEqual(["own", "newer"]);
});

const cycle = {};
cycle.cycle = cycle;
const thrower = (error) => () => {
  throw error;
};

describe.each([
  ["throws", thrower(new URIError("broken"))],
  ["throws what is no text", thrower(Object.create(null))],
  ["rejects", () => Promise.reject()],
  ["gives a cycle", () => ({ content: cycle, result: cycle, cycle })],
  ["gives a BigInt", () => ({ content: 1n, result: 1n })],
  ["gives a Map", () => ({ content: new Map(), result: new Map() })],
  ["rejects in a sandbox", runInNewContext("async () => { throw new Error('foreign'); }")],
  ["hangs", never],
])("what %s harms only its own request", (how, misbehave) => {
  const fine = tool("fine");
  test.each([
    ["a tool", "/tools/bad", { tools: [fine, tool("bad", misbehave)] }],
    [
      "the gateway",
      "/tools/bad",
      { tools: [fine, tool("bad")], gateway: gatewayOf((name) => (name === "bad" ? misbehave() : undefined)) },
    ],
    ["a reader", "/state/goal", { state: { goal: misbehave } }],
    ["getHealth", "/health", { getHealth: misbehave }],
    ["a route", "/mine", {}],
  ])("%s", async (_who, path, options) => {
    const { sidecar, ask, call } = await agent({ tools: [fine], ...options });
    sidecar.registerRoute("GET", "/mine", misbehave);
    const own = ask(path, path.startsWith("/tools") ? {} : undefined).catch(() => ({ status: "cut off" }));
    expect(await call("fine")).toMatchObject({ status: 200 });
    expect(await ask("/state/todos")).toMatchObject({ status: 200 });
    if (how === "hangs") await sidecar.close();
    expect((await own).status).toBe(how !== "hangs" ? 500 : path.startsWith("/tools") ? 499 : "cut off");
  });
});
