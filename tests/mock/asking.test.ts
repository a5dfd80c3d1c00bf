// `use`, `calls` and `waitForCall`.
import { describe, expect, test } from "vitest";
import { BOTH_MOCKS, outcomeOf, watched } from "./both-mocks.ts";
import { call, eventually, mockFor, saved, send } from "./support.ts";

describe.for(BOTH_MOCKS)("%s", ([, start]) => {
  test("use changes one thing until a reset, and all else goes on", async () => {
    const scenario = {
      extends: "empty",
      tools: { count: { sequence: [{ text: "1" }, { text: "2" }] }, slow: { hold: "here", text: "old" } },
      timeline: [{ atMs: 10, events: [{ name: "first" }] }],
    };
    const { mock, client } = await start({ scenario, clock: "manual" });
    const snapshot = watched(client);
    await client.invoke("todo", { action: "create", subject: "stays" });
    await client.invoke("count");
    const slow = outcomeOf(client.invoke("slow"));
    await mock.reached("here");
    await eventually(() => expect(snapshot().conversation).toBeDefined());
    await mock.advance(5);

    await mock.use({
      state: { goal: "laid over" },
      tools: { slow: { text: "new" }, todo: { cases: [{ when: { action: "clear" }, error: { code: "own" } }] } },
      timeline: [{ atMs: 10, events: [{ name: "second" }] }],
      faults: { crlf: true },
    });
    mock.release("here");
    const ask = (name, args) => outcomeOf(client.invoke(name, args));
    expect([await slow, await ask("slow"), await ask("count")]).toEqual(["old", "new", "2"]);
    expect([await ask("todo", { action: "clear" }), await ask("todo", { action: "list" })]).toEqual([
      "own",
      "#0: stays (pending)",
    ]);
    await mock.advance(10);
    const times = ["first", "second"].map((name) => mock.journal({ name }).map(({ at }) => at % 1000));
    expect([times, mock.status().faults]).toEqual([[[10], [15]], { crlf: true }]);
    await eventually(() => expect(snapshot().state.goal).toBe("laid over"));
    expect(mock.journal({ path: "*/events" }).map(({ state }) => state)).toEqual(["streaming", "streaming"]);

    await mock.restart({ keepAddress: true });
    await eventually(async () => expect(await ask("slow")).toBe("new"));
    await mock.reset();
    expect([await ask("todo", { action: "clear" }), mock.state().goal]).toEqual(["Cleared 0 tasks", null]);
    expect(mock.status().faults).toEqual({});
  });

  test("a fixture tool can be held, and still does its work", async () => {
    const { mock, client } = await start({});
    await mock.use({ tools: { "conformance-echo": { hold: "here" } } });
    const calling = outcomeOf(client.invoke("conformance-echo", { text: "Hello" }));
    await mock.reached("here");
    mock.release("here");
    expect([await calling, await outcomeOf(client.invoke("conformance-echo"))]).toEqual(["Hello", "invalid_args"]);
  });

  test("a part that is refused changes nothing", async () => {
    const { mock, client } = await start({ scenario: { extends: "empty", shapes: "pi" } });
    const tools = { todo: { text: "new" } };
    await expect(mock.use({ tools, stat: {} })).rejects.toThrow("$.stat is not a known field");
    await expect(mock.use({ tools, state: { goal: 1 } })).rejects.toThrow("pi's shape");
    await expect(mock.use({ tools, faults: { errors: [{ route: "/nope" }] } })).rejects.toThrow("fits none");
    expect(await outcomeOf(client.invoke("todo", { action: "list" }))).toBe("There are no tasks.");
  });

  test("calls lists every call that had the token, with its ending", async () => {
    const { mock, client } = await start({ scenario: { tools: { slow: { hold: "here" } } } });
    const text = "x".repeat(100_000);
    await client.invoke("conformance-echo", { text }, { invokeId: "a" });
    for (const name of ["conformance-denied", "conformance-echo", "nope"]) await outcomeOf(client.invoke(name));
    await outcomeOf(client.invoke("conformance-fail", { message: "No" }));
    await outcomeOf(client.invoke("slow", {}, { timeoutMs: 1 }));
    await (mock.fetch ?? fetch)(`${mock.origin}/tools/slow`, { method: "POST", body: "{}" });
    const running = outcomeOf(client.invoke("slow", {}, { invokeId: "b" }));
    await mock.reached("here");
    expect(mock.calls().map(({ ending, error }) => `${ending} ${error?.code}`)).toEqual([
      "result undefined",
      "denial permission_denied",
      "refusal invalid_args",
      "refusal not_invocable",
      "error tool_error",
      "timeout cancelled",
      "undefined undefined",
    ]);
    expect(mock.calls("conformance-echo")).toMatchObject([{ args: { text }, invokeId: "a" }, { args: {} }]);

    mock.clearJournal();
    await client.cancel("b");
    await running;
    expect(mock.calls()).toMatchObject([{ name: "slow", invokeId: "b", ending: "cancel" }]);
    await mock.reset();
    expect(mock.calls()).toEqual([]);
  });

  test("waitForCall finds a call to come, and then the clock can be moved", async () => {
    const { mock, client } = await start({ scenario: { tools: { slow: { delayMs: 200 } } }, clock: "manual" });
    const waiting = mock.waitForCall("slow", { to: { env: "prod" } });
    outcomeOf(client.invoke("slow", { to: { env: "test" } }));
    const calling = client.invoke("slow", { to: { env: "prod", region: 1 } });
    expect((await waiting).args).toEqual({ to: { env: "prod", region: 1 } });
    await mock.advance(200);
    const { invokeId } = await calling;
    expect(await mock.waitForCall("slow", { to: { region: 1 } })).toMatchObject({ invokeId, ending: "result" });
  });

  test("a wait that times out lists the nearest things that happened", async () => {
    const { mock, client } = await start({});
    await expect(mock.waitForCall("todo", {}, 1)).rejects.toThrow("There were no calls.");
    await client.invoke("todo", { action: "create", subject: "Milk" });
    for (const name of ["todo", "todo", "plan-enter", "plan-status", "plan-review", "plan-exit", "teammate-list"])
      await client.invoke(name, name === "todo" ? { action: "list" } : {});
    const linesOf = (waiting) => waiting.catch(({ message }) => message.split("\n  ").slice(1));
    expect((await linesOf(mock.waitForCall("todo", { action: "create", subject: "milk" }, 1))).slice(0, 2)).toEqual([
      'todo {"action":"create","subject":"Milk"} (result)',
      'todo {"action":"list"} (result), 2 times',
    ]);
    expect((await linesOf(mock.waitFor({ path: "/tools/tood" }, 1)))[0]).toBe("POST /tools/todo (done, 200), 3 times");
    expect((await linesOf(mock.waitFor({ name: "todo.update" }, 1)))[0]).toBe("event todo.updated");
    expect((await linesOf(mock.nextApproval(1)))[0]).toBe("teammate-list {} (result)");
  });
});

test("a part keeps its own values apart from those of the whole", async () => {
  const withValue = (name) => ({ tools: { [name]: { text: "{{values.0}}" } }, values: [{ value: name }] });
  const mock = await mockFor({ scenario: withValue("whole") });
  await mock.use(withValue("part"));
  const texts = await Promise.all(
    ["whole", "part"].map(async (name) => (await call(mock, name)).result.content[0].text),
  );
  expect(texts).toEqual(["whole", "part"]);
});

test.for(["/api/use", "/api/scenario"])("%s runs no file that a request names", async (route) => {
  const mock = await mockFor();
  const file = saved("base.mjs", "export default { state: { goal: 'from the file' } };");
  for (const scenario of [file, { extends: file }])
    expect((await send(mock.control, route, { scenario })).status).toBe(400);
  await mock.use({ extends: file });
  expect(mock.state().goal).toBe("from the file");
});
