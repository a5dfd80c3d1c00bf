import { describe, expect, test } from "vitest";
import { JOURNAL_LENGTH } from "../../mock-server/behaviour/journal/journal.ts";
import { call, drained, eventually, listen, mockFor, send, sendRaw } from "./support.ts";

test("it pushes events, sets state and adds to the conversation", async () => {
  const mock = await mockFor({ scenario: "empty" });
  const stream = await listen(mock);
  await send(mock.control, "/api/events", { name: "custom", payload: [1] });
  await send(mock.control, "/api/state", { goal: { text: "g" }, token: mock.token });
  const result = { kind: "result", result: { subtype: "success" } };
  await send(mock.control, "/api/conversation", result);
  await stream.next("state.changed");
  expect(stream.events.slice(0, 2)).toMatchObject([
    { name: "custom", data: [1] },
    { name: "goal.changed", data: { text: "g" } },
  ]);
  expect((await send(mock, "/state/goal")).result).toEqual({ goal: { text: "g" } });
  expect((await send(mock, "/conversation")).result).toEqual([result]);
});

test("a switch and a reset begin anew, end calls in flight, and keep streams", async () => {
  const mock = await mockFor({ scenario: { tools: { next: { sequence: [{ text: "1" }, { text: "2" }] } } } });
  const stream = await listen(mock);
  await call(mock, "next");
  const running = call(mock, "conformance-wait", { ms: 600_000 });
  await stream.next("tool.progress");
  mock.setState({ goal: 1 });
  await mock.setFaults({ crlf: true });
  expect((await send(mock.control, "/api/reset", {})).result).toMatchObject({ epoch: 1 });
  expect([(await running).status, mock.state().goal, mock.status().faults]).toEqual([499, null, {}]);
  expect(mock.journal({ kind: "exchange" })).toEqual([]);
  expect((await call(mock, "next")).result.content[0].text).toBe("1");

  await send(mock.control, "/api/scenario", { name: "default" });
  await eventually(() => expect(stream.named("todo.updated").at(-1).count).toBe(4));
  expect((await call(mock, "next")).status).toBe(404);
  await send(mock.control, "/api/scenario", { name: "inline" });
  expect((await call(mock, "next")).status).toBe(200);
});

test.each([
  ["/api/events", { name: "a\nb" }, 400, "event.name"],
  ["/api/state", { todo: [] }, 400, "todo"],
  ["/api/faults", { latencyMs: "1s" }, 400, "faults.latencyMs"],
  ["/api/disrupt", { disruption: "all" }, 400, "drop-streams"],
  ["/api/conversation", { kind: "turn" }, 400, "turn"],
  ["/api/scenario", { name: "./package.json" }, 400, "showcase"],
  ["/api/scenario", { scenario: { tool: {} } }, 400, "$.tool is not a known field"],
  ["/api/clock", { advanceMs: 1 }, 400, "not manual"],
  ["/api/approvals/nope", { allow: true }, 404, "No approval"],
  ["/api/journal/wait", { path: "/never", timeoutMs: 1 }, 408, "/never"],
])("%s refuses %j", async (path, body, status, cause) => {
  const mock = await mockFor();
  expect(await send(mock.control, path, body)).toMatchObject({ status, error: expect.stringContaining(cause) });
  expect(mock.status().epoch).toBe(0);
});

describe("the journal", () => {
  test("is read and awaited by filter, with calls in flight", async () => {
    const mock = await mockFor();
    await send(mock, "/nope");
    const awaited = send(mock.control, "/api/journal/wait", { path: "/tools/*", state: "done", timeoutMs: 30_000 });
    const running = call(mock, "conformance-wait", { ms: 600_000 }, { invokeId: "i" });
    await mock.waitFor({ name: "tool.*" });
    expect(mock.journal({ state: "pending" })).toMatchObject([{ request: { body: { invokeId: "i" } } }]);
    await send(mock, "/cancel", { invokeId: "i" });
    await running;
    expect((await awaited).result.response).toMatchObject({ status: 499, body: { code: "cancelled" } });
    expect((await send(mock.control, "/api/journal?status=404&method=get")).result).toMatchObject([{ path: "/nope" }]);
  });

  test("is bounded in entries and in bodies, and a flood of events leaves the requests", async () => {
    const mock = await mockFor();
    await call(mock, "conformance-echo", { text: "x".repeat(1_000_000) });
    for (let count = 1; count <= 3 * JOURNAL_LENGTH; count++) mock.pushEvent("tick", count);
    const [exchange, ...events] = mock.journal();
    expect([exchange.request.truncated, exchange.response.body.length]).toEqual([true, 16_384]);
    expect([events.length, events[0].body, events.at(-1).body]).toEqual([JOURNAL_LENGTH, 2001, 3000]);
  });

  test("hides the token wherever it stands", async () => {
    const mock = await mockFor();
    const { token } = mock;
    for (const text of [token, token.repeat(1000)]) {
      await send(
        mock,
        `/tools/conformance-echo?session=${token}`,
        { token, args: { text } },
        { headers: { "x-copy": token } },
      );
    }
    expect(JSON.stringify(mock.journal())).toContain("[token]");
    expect(JSON.stringify(mock.journal())).not.toContain(token.slice(0, 8));
  });

  test.each(["dev", "a+b"])("hides the short token %s, also after a restart, and spares other words", async (token) => {
    const mock = await mockFor({ token });
    await mock.restart();
    const encoded = encodeURIComponent(token);
    const headers = { cookie: `sid=${token}; next=%2F%3Fsession%3D${encoded}`, "x-key": token };
    for (const body of [
      `key=${encoded}&x=1`,
      `{token: '${token}'`,
      `${token} `.repeat(9000),
      `{"token" : "${token}"}`,
    ]) {
      await send(mock, `/cancel?key=${encoded}`, {}, { body, headers });
    }
    for (const spelling of [token, encoded]) expect(JSON.stringify(mock.journal())).not.toContain(spelling);
    await call(mock, "conformance-echo", { text: `${token} server` }, { invokeId: token });
    await send(mock, "/cancel", {}, { body: `${token}elop` });
    const [json, text] = mock.journal({ kind: "exchange" }).slice(-2);
    expect([json.request.body.args.text, text.request.body]).toEqual([`${token} server`, `${token}elop`]);
  });

  test("is cleared of all but what is still running, and tells a cut stream from a closed one", async () => {
    const mock = await mockFor({ scenario: {} });
    await listen(mock);
    (await listen(mock, "/conversation/events")).response.destroy();
    await mock.waitFor({ path: "/conversation/events", state: "done" });
    const running = call(mock, "conformance-wait", { ms: 600_000 }, { invokeId: "slow" });
    await mock.waitFor({ name: "tool.progress" });
    mock.clearJournal();
    expect(mock.journal().map(({ state }) => state)).toEqual(["streaming", "pending"]);
    await send(mock, "/cancel", { invokeId: "slow" });
    await running;
    await mock.disrupt("drop-streams");
    await mock.waitFor({ path: "/events", state: "dropped" });
    expect(mock.journal({ status: 499 })).toHaveLength(1);
    mock.clearJournal();
    expect(mock.journal()).toEqual([]);
  });

  test("has a feed that replays, goes on live, and resumes", async () => {
    const mock = await mockFor({ scenario: "empty" });
    await send(mock, "/health");
    const feed = await listen(mock.control, "/api/feed");
    await feed.next("status");
    mock.pushEvent("live");
    await mock.setFaults({ crlf: true });
    expect((await feed.next("status", 2)).faults).toEqual({ crlf: true });
    expect(feed.names().slice(0, 3)).toEqual(["exchange", "status", "event"]);
    const resumed = await listen(mock.control, "/api/feed", { "last-event-id": feed.events[0].id });
    await resumed.next("status");
    expect(resumed.names()).toEqual(["event", "status"]);
  });
});

describe("access", () => {
  test.each(["GET /api/status", "POST /api/reset", "GET /api/feed", "GET /sidecar/health"])(
    "%s refuses a missing token, and a foreign Host or Origin",
    async (route) => {
      const mock = await mockFor();
      const authorization = `Authorization: Bearer ${mock.token}`;
      for (const headers of [[], [authorization, "Host: gui.example"], [authorization, "Origin: http://gui.example"]]) {
        expect(await sendRaw(mock.control, `${route} HTTP/1.1`, headers)).toMatchObject({
          status: 403,
          code: "unauthorized",
        });
      }
      expect(mock.status().epoch).toBe(0);
      const [method, path] = route.split(" ");
      const headers = { authorization: `Bearer ${mock.token}`, origin: mock.control.origin };
      const control = await fetch(mock.control.origin + path, { method, headers });
      expect(control.status).toBe(200);
      await control.body.cancel();
    },
  );

  test("the page needs no token, holds none, and may load nothing", async () => {
    const mock = await mockFor();
    const page = await fetch(`${mock.control.origin}/`);
    expect(page.headers.get("content-security-policy")).toContain("default-src 'none'");
    expect(await page.text()).not.toContain(mock.token);
  });
});

test("/sidecar follows a restart with the control token, also like pi", async () => {
  const mock = await mockFor({ like: "pi" });
  const before = await listen(mock.control, "/sidecar/events");
  await send(mock.control, "/api/restart", {});
  expect([await before.ended, before.names()]).toEqual(["cleanly", ["server-close"]]);
  expect((await send(mock.control, "/sidecar/health")).result.sessionId).toBe(mock.sessionId);
  expect(
    (await send(mock.control, "/sidecar/tools/conformance-echo", { args: { text: "hi" } })).result.details,
  ).toEqual({ text: "hi" });
});

test.each([undefined, "pi"])("the sidecar's own address names the inspector, like %s", async (like) => {
  const mock = await mockFor({ like });
  for (const [url, status] of [
    [mock.url, 404],
    [mock.origin, like ? 404 : 403],
  ]) {
    const response = await fetch(url);
    const { error } = await response.json();
    expect([response.status, error.split(" ").at(-1)]).toEqual([status, `${mock.control.origin}/`]);
    expect(error).not.toContain(mock.token);
  }
});

test("many mocks run side by side, each with its own state", async () => {
  const mocks = await Promise.all(Array.from({ length: 20 }, () => mockFor({ scenario: "empty" })));
  await Promise.all(mocks.map((mock, index) => call(mock, "todo", { action: "create", subject: `${index}` })));
  expect(mocks.map((mock) => mock.state().todos.map(({ subject }) => subject))).toEqual(
    mocks.map((_, index) => [`${index}`]),
  );
});

test("a seed and a manual clock repeat a run exactly", async () => {
  async function run(seed) {
    const mock = await mockFor({ scenario: "busy", seed, clock: "manual" });
    await call(mock, "teammate", { tasks: [{ prompt: "a" }], background: true });
    await send(mock, "/conversation/messages", { text: "hello" });
    await send(mock.control, "/api/clock", { advanceMs: 12_345 });
    await call(mock, "goal", { action: "create", objective: "b" });
    await send(mock, "/state");
    return JSON.stringify(mock.journal()).replaceAll(`127.0.0.1:${mock.port}`, "");
  }
  const first = await run(7);
  expect(await run(7)).toBe(first);
  expect(await run(8)).not.toBe(first);
});

test.each([["reset"], ["useScenario", "empty"]])("after %s only its own events are replayed", async (method, name) => {
  const mock = await mockFor();
  mock.pushEvent("seen");
  mock.pushEvent("missed");
  await mock[method](name);
  for (const headers of [{}, { "last-event-id": "1" }]) {
    const names = await drained(mock, await listen(mock, "/events", headers));
    expect(names).toEqual(["todo.updated", "goal.changed", "plan.mode", "state.changed"]);
  }
});

test("a swap sets the state only while it is as expected", async () => {
  const mock = await mockFor({ scenario: { state: { goal: { a: 1, b: 2 } } } });
  const swap = async (goal, next) => (await send(mock.control, "/api/state/swap", { expected: { goal }, next })).result;
  expect(await swap({ a: 1 }, { goal: "lost" })).toMatchObject({ swapped: false, state: { goal: { a: 1, b: 2 } } });
  expect(await swap({ b: 2, a: 1 }, { goal: "new" })).toMatchObject({ swapped: true, state: { goal: "new" } });
});

describe("a user's faults", () => {
  const flaky = () => mockFor({ scenario: "flaky-network", clock: "manual" });
  const routesOf = (mock) => mock.status().faults.errors?.map(({ route }) => route);

  test("hold against the scenario's timeline, until a reset", async () => {
    const mock = await flaky();
    await mock.changeFaults({ set: { latencyMs: 5, crlf: false, noSession: true }, addError: { route: "/tools" } });
    await mock.advance(14_000);
    expect(mock.status().faults).toMatchObject({ latencyMs: 5, noSession: true, lateTurns: true });
    expect([mock.status().faults.crlf, routesOf(mock)]).toEqual([undefined, ["/tools", "GET /state*"]]);
    await mock.changeFaults({ removeError: mock.status().faults.errors[1] });
    await mock.advance(7000);
    expect(routesOf(mock)).toEqual(["/tools"]);
    await mock.setFaults({ silentStreams: true });
    await mock.advance(7000);
    expect(mock.status().faults).toEqual({ silentStreams: true });
    await mock.reset();
    await mock.advance(7000);
    expect([mock.status().faults.latencyMs, routesOf(mock)]).toEqual([300, ["GET /state*"]]);
  });

  test("can keep the timeline from disturbing, whose steps are listed until their last time", async () => {
    const [once, again] = [
      { atMs: 5, faults: { crlf: true } },
      { everyMs: 10, disrupt: "restart" },
    ];
    const timeline = [once, again, { atMs: 5, state: { goal: "set" } }];
    const mock = await mockFor({ scenario: { timeline }, clock: "manual" });
    const steps = [
      { ...once, times: 1 },
      { ...again, atMs: 10 },
    ];
    expect(mock.status().timeline).toEqual({ on: true, steps });
    await mock.changeFaults({ timeline: false });
    await mock.advance(20);
    expect(mock.status()).toMatchObject({ restarts: 0, timeline: { on: false, steps: [steps[1]] } });
    expect([mock.status().faults, mock.state().goal]).toEqual([{}, "set"]);
    await mock.reset();
    expect(mock.status().timeline).toEqual({ on: true, steps });
    await mock.stop();
    expect(mock.status().timeline.steps).toEqual([]);
  });

  test("lose the route error that is meant, also when the list has changed since it was read", async () => {
    const errors = [1, 3, 5].map((times) => ({ route: "/state", times }));
    const mock = await mockFor({ scenario: { faults: { errors } } });
    await send(mock, "/state");
    await mock.changeFaults({ removeError: errors[1], removeAt: 1 });
    expect(mock.status().faults.errors).toEqual([errors[2]]);
    await send(mock, "/state");
    await mock.changeFaults({ removeError: errors[2] });
    expect(mock.status().faults).toEqual({});
  });

  test.each(["GET /state ", " get  /state", "/sta*", "* /state"])("fire on the route %j", async (route) => {
    const mock = await mockFor();
    await mock.changeFaults({ addError: { route, times: 1 } });
    expect([(await send(mock, "/state")).status, (await send(mock, "/state")).status]).toEqual([500, 200]);
  });

  test.each([
    ["state", "must be a path, with or without its method"],
    ["http://127.0.0.1/state", "must be a path"],
    ["GET /state?x=1", "only the path is compared: write GET /state"],
    ["POST /state", "fits none of the sidecar's routes"],
    ["POST /tool/build", "fits none of the sidecar's routes"],
    ["/tools/a/b", "POST /tools/*"],
  ])("cannot have the route %j, which no request fits", async (route, cause) => {
    const mock = await mockFor();
    await expect(mock.changeFaults({ addError: { route } })).rejects.toThrow(cause);
    await expect(mock.changeFaults({ set: { errors: [{ route }] } })).rejects.toThrow(cause);
    await expect(mock.setFaults({ errors: [{ route }] })).rejects.toThrow(cause);
    expect(mock.status().faults).toEqual({});
  });

  test("with a query are refused, and a scenario's are warned of", async () => {
    const faults = { errors: [{ route: "/state?x=1" }, { route: "POST /tool/build" }] };
    const mock = await mockFor({ scenario: { faults } });
    expect(mock.warnings).toEqual(
      ["has a query", "fits none"].map((cause) => expect.stringMatching(`never fires.*${cause}`)),
    );
    await expect(mock.setFaults(faults)).rejects.toThrow("has a query");
  });
});
