// Each quirk is shown beside what the mock does by default.
import { expect, test } from "vitest";
import { call, drained, eventually, listen, mockFor, send, sendRaw } from "./support.ts";

/** What `observe` gives by default, and what it gives like pi. */
async function compare(observe, options = {}) {
  return [await observe(await mockFor(options)), await observe(await mockFor({ ...options, like: "pi" }))];
}

const logOf = async (mock) => (await call(mock, "conformance-log", { key: "k" })).result.details;

test.each([
  ["a foreign Host", "GET /health?session=T", ["Host: gui.example"], "", 403, 200],
  ["a lower-case bearer", "GET /health", ["Authorization: bearer T"], "", 200, 403],
  ["an unknown route with no token", "GET /nope", [], "", 403, 404],
  ["a bad body with no token", "POST /cancel", [], "{", 403, 400],
  ["a malformed path", "GET /state/%zz?session=T", [], "", 400, 500],
  ["stray slashes", "GET /state//todos/?session=T", [], "", 404, 200],
  ["a cancel with an empty id", "POST /cancel?session=T", [], '{"invokeId":""}', 404, 400],
  ["a BOM", "POST /tools/plan-status?session=T", [], "\uFEFF{}", 200, 400],
])("%s", async (_, request, headers, body, ...statuses) => {
  const status = async (mock) => (await sendRaw(mock, `${request} HTTP/1.1`, headers, body)).status;
  expect(await compare(status, { token: "T" })).toEqual(statuses);
});

test("no CORS", async () => {
  const origin = "http://localhost:5173";
  const grant = async (mock) =>
    (await send(mock, "/health", undefined, { headers: { origin } })).headers.get("access-control-allow-origin");
  expect(await compare(grant)).toEqual([origin, null]);
});

test("an oversize body resets the connection", async () => {
  const outcome = (mock) =>
    send(mock, "/cancel", { pad: "x".repeat(3_000_000) }).then(
      ({ status }) => status,
      () => "reset",
    );
  expect(await compare(outcome)).toEqual([413, "reset"]);
});

test("scalars are coerced", async () => {
  const types = { n: "number", i: "integer", s: "string", b: "boolean", a: "array" };
  const properties = Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }]));
  const scenario = { tools: { show: { parameters: { type: "object", properties }, result: { details: "{{args}}" } } } };
  const outcome = async (mock) => {
    const reply = await call(mock, "show", { n: "5", i: 5.9, s: null, b: "true", a: "x" });
    return [reply.code ?? reply.result.details, (await call(mock, "show", { s: {} })).code];
  };
  expect(await compare(outcome, { scenario })).toEqual([
    ["invalid_args", "invalid_args"],
    [{ n: 5, i: 5, s: "null", b: true, a: ["x"] }, "invalid_args"],
  ]);
});

test("live events of one name merge, and replayed ones do not", async () => {
  const ids = async (mock) => {
    const live = await listen(mock);
    for (const name of ["a", "b", "a", "a"]) mock.pushEvent(name);
    const late = await listen(mock);
    await drained(mock, live);
    await late.next("sentinel");
    return [live, late].map(({ events }) => events.map(({ id }) => id).join());
  };
  expect(await compare(ids)).toEqual([
    ["1,2,3,4,5", "1,2,3,4,5"],
    ["2,4,5", "1,2,3,4,5"],
  ]);
});

test("a call goes on when its caller has gone", async () => {
  const ending = async (mock) => {
    const caller = new AbortController();
    const sent = send(mock, "/tools/conformance-wait", { args: { ms: 1000, key: "k" } }, { signal: caller.signal });
    await mock.waitFor({ name: "tool.progress" });
    caller.abort();
    await expect(sent).rejects.toThrow();
    await mock.waitFor({ state: "dropped" });
    await mock.advance(1000);
    return (await logOf(mock)).finished;
  };
  expect(await compare(ending, { clock: "manual" })).toEqual([0, 1]);
});

test("a cancel waits for a stubborn tool", async () => {
  const outcome = async (mock) => {
    const running = call(mock, "conformance-wait", { ms: 1000, ignoreAbort: true }, { invokeId: "i" });
    await mock.waitFor({ name: "tool.progress" });
    await send(mock, "/cancel", { invokeId: "i" });
    const again = await send(mock, "/cancel", { invokeId: "i" });
    await mock.advance(1000);
    return [again.status, (await running).status];
  };
  expect(await compare(outcome, { clock: "manual" })).toEqual([
    [404, 499],
    [200, 499],
  ]);
});

test("a time-out of 2^31 fires at once", async () => {
  const status = async (mock) => (await call(mock, "conformance-wait", { ms: 200 }, { timeoutMs: 2 ** 31 })).status;
  expect(await compare(status)).toEqual([200, 499]);
});

test("a new description, a new draft and an approval send no event", async () => {
  const announced = async (mock) => {
    await call(mock, "plan-enter");
    await call(mock, "plan-exit");
    const after = mock.journal().at(-1).id;
    await call(mock, "todo", { action: "update", id: "0", description: "more" });
    const changes = mock.journal({ kind: "event", after });
    await call(mock, "plan-enter");
    const entered = mock.journal().at(-1).id;
    const asking = call(mock, "plan-update", { markdown: "# A" });
    mock.decide((await mock.nextApproval()).id, { allow: true });
    await asking;
    return [
      ...new Set([...changes, ...mock.journal({ kind: "event", after: entered })].map(({ name }) => name)),
    ].sort();
  };
  const scenario = { extends: "default", permissions: [{ tool: "plan-update", action: "ask" }] };
  expect(await compare(announced, { scenario })).toEqual([
    ["permission.request", "plan.mode", "state.changed", "todo.updated", "tool.invoked"],
    ["tool.invoked"],
  ]);
});

/** The names of the events that an action causes, before any are merged. */
async function eventsOf(mock, action) {
  const after = mock.journal().at(-1)?.id;
  await action();
  return mock.journal({ kind: "event", after }).map(({ name }) => name);
}

test("the first approval mode, unless the scenario sets one", async () => {
  const mode = async (mock) => (await send(mock, "/health")).result.approvalMode;
  expect(await compare(mode)).toEqual(["default", "bypassPermissions"]);
  expect(await compare(mode, { scenario: { state: { approvalMode: "dontAsk" } } })).toEqual(["dontAsk", "dontAsk"]);
});

test("the first change to the todos announces the mode too, and a new summary is a change", async () => {
  const announced = async (mock) => {
    const summarise = (summary) => eventsOf(mock, () => call(mock, "todo", { action: "update", id: "0", summary }));
    return [await summarise("one"), await summarise("two")].map(String);
  };
  const usual = "todo.updated,state.changed,tool.invoked";
  expect(await compare(announced)).toEqual([
    [usual, usual],
    ["todo.updated,plan.mode,state.changed,tool.invoked", usual],
  ]);
});

test("plan mode is read-only", async () => {
  const outcome = async (mock) => {
    await call(mock, "plan-enter");
    let created;
    const events = await eventsOf(mock, async () => {
      created = await call(mock, "todo", { action: "create", subject: "Too early" });
    });
    return [created.code, events.length, (await call(mock, "todo", { action: "list" })).status];
  };
  expect(await compare(outcome)).toEqual([
    [undefined, 3, 200],
    ["permission_denied", 0, 200],
  ]);
});

test("a plan is approved only if a permission rule stands for the user", async () => {
  const outcome = async (mock) => {
    await call(mock, "plan-enter");
    await call(mock, "plan-update", { markdown: "# A" });
    return [(await call(mock, "plan-confirm")).result.details.approved, mock.state().plan.mode];
  };
  expect(await compare(outcome)).toEqual([
    [true, "act"],
    [false, "plan"],
  ]);
  const scenario = { extends: "default", permissions: [{ tool: "plan-confirm", action: "allow" }] };
  expect(await outcome(await mockFor({ scenario, like: "pi" }))).toEqual([true, "act"]);
});

test("a new goal pauses, since no model works on it", async () => {
  const statuses = async (mock) => {
    await call(mock, "goal", { action: "create", objective: "Ship", tokenBudget: 2000 });
    const { status, tokenBudget } = mock.state().goal;
    await mock.advance(100);
    return [tokenBudget, status, mock.state().goal.status];
  };
  expect(await compare(statuses, { scenario: "empty", clock: "manual" })).toEqual([
    [2000, "active", "active"],
    [2000, "active", "paused"],
  ]);
});

test("no state.changed is sent for teammates or the swarm", async () => {
  const announced = (mock) =>
    eventsOf(mock, async () => {
      const { result } = await call(mock, "teammate", { tasks: [{ prompt: "Look" }], background: true });
      expect(result.details).toEqual({ mode: "single", results: [] });
      expect(mock.state().teammates).toHaveLength(1);
      mock.setState({ swarm: { status: "active" } });
      await mock.advance(5000);
    });
  const [usual, likePi] = await compare(announced, { clock: "manual" });
  expect(usual).toContain("state.changed");
  expect(likePi).toEqual([
    "teammate.started",
    "teammate.progress",
    "tool.invoked",
    "teammate.progress",
    "teammate.complete",
  ]);
});

test("a scenario's own tool of the same name is left as it is", async () => {
  const scenario = { extends: "default", tools: { "plan-confirm": { text: "Mine" } } };
  const answer = async (mock) => (await call(mock, "plan-confirm")).result.content[0].text;
  expect(await compare(answer, { scenario })).toEqual(["Mine", "Mine"]);
});

test("a scenario's timeline ends when the mock closes", async () => {
  const ticks = async (mock) => {
    await mock.advance(20);
    await mock.close();
    await mock.advance(1000);
    return mock.journal({ name: "tick" }).length;
  };
  const scenario = { timeline: [{ everyMs: 10, events: [{ name: "tick" }] }] };
  expect(await compare(ticks, { scenario, clock: "manual" })).toEqual([2, 2]);
});

test("at a stop, streams end before calls do", async () => {
  const last = async (mock) => {
    const stream = await listen(mock);
    const running = call(mock, "conformance-wait", { ms: 600_000 });
    await eventually(() => expect(stream.names()).toContain("tool.progress"));
    await mock.close();
    await stream.ended;
    return [(await running).status, ...stream.names().slice(1), stream.events.at(-1).data.reason];
  };
  expect(await compare(last)).toEqual([
    [499, "tool.invoked", "server-close", "shutdown"],
    [499, "server-close", "session-shutdown"],
  ]);
});
