import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { keepIdentity } from "../../client/identity.ts";
import { createClient, createStore } from "../../client/index.ts";
import { applyEvents } from "../../specs/conversation/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { variant } from "../support/sidecars.ts";
import { eventually, mockAndClient, openStreams, QUICK } from "./support.ts";

/** A store with one subscriber, which lasts for one test. */
function subscribed(client) {
  const store = createStore(client);
  onTestFinished(store.subscribe(() => {}));
  return { ...store, shows: (part) => eventually(() => expect(store.getSnapshot()).toMatchObject(part)) };
}

const todo = (id, subject = `Task ${id}`) => ({ id, subject, status: "pending" });

describe.each([undefined, "pi"])("against the mock like %s", (like) => {
  it("holds the state, the tools and the conversation, over two streams", async () => {
    const { mock, client } = await mockAndClient({ like });
    const store = subscribed(client);
    expect(store.getSnapshot()).toMatchObject({ status: "connecting", state: undefined, tools: [], calls: [] });
    await store.shows({ status: "open" });
    expect(store.getSnapshot()).toMatchObject({ state: mock.state(), tools: await client.tools() });
    await store.shows({ conversation: { view: applyEvents(await client.conversation()) } });
    await client.invoke("todo", { action: "create", subject: "New" });
    await store.shows({ state: { todos: mock.state().todos } });
    expect(openStreams(mock)).toEqual(["/conversation/events", "/events"]);
  });

  it("lists a call from its start, with its progress, until it is cancelled", async () => {
    const { client } = await mockAndClient({ like });
    const store = subscribed(client);
    await store.shows({ status: "open" });
    const args = { steps: 2, intervalMs: 600_000 };
    const call = client.invoke("conformance-progress", args).catch(({ code }) => code);
    expect(store.getSnapshot().calls).toMatchObject([{ name: "conformance-progress", progress: undefined }]);
    await store.shows({ calls: [{ progress: { details: { step: 1 } } }] });
    await client.cancel(store.getSnapshot().calls[0].invokeId);
    expect(await call).toBe("cancelled");
    expect(store.getSnapshot().calls).toEqual([]);
  });

  it("lists a call whose reply was lost for as long as it goes on", async () => {
    const { mock, client } = await mockAndClient({ like });
    const store = subscribed(client);
    const call = client.invoke("conformance-wait", { ms: 600_000 }, { invokeId: "lost" }).catch(({ code }) => code);
    await store.shows({ calls: [{ progress: { details: { ms: 600_000 } } }] });
    await mock.disrupt("drop-calls");
    expect(await call).toBe("unreachable");
    expect(store.getSnapshot().calls).toMatchObject([{ invokeId: "lost" }]);
    await client.cancel("lost");
    await store.shows({ calls: [] });
  });

  it("lists the calls of others, also when several end at once", async () => {
    const { mock, client } = await mockAndClient({ like, clock: "manual" });
    const other = createClient({ url: mock.url });
    const calls = [1, 1, 1, 600_000].map((ms) => other.invoke("conformance-wait", { ms }).catch(() => {}));
    await eventually(() => expect(mock.journal({ name: "tool.progress" })).toHaveLength(4));
    const store = subscribed(client);
    await eventually(() => expect(store.getSnapshot().calls).toHaveLength(4));
    await mock.advance(1);
    await Promise.all(calls.slice(0, 3));
    await eventually(() => expect(store.getSnapshot().calls).toHaveLength(1));
  });

  it("keeps its values while the sidecar is away, and follows it to a new address", async () => {
    const { mock, client } = await mockAndClient({ like, cwd: scratchFolder() });
    const store = subscribed(client);
    await store.shows({ status: "open" });
    await mock.restart();
    await store.shows({ status: "open", error: undefined, state: { sessionId: mock.sessionId } });
    const { state } = store.getSnapshot();
    await mock.close();
    await store.shows({ status: "retrying", error: { code: "no_discovery" } });
    expect(store.getSnapshot().state).toBe(state);
  });
});

it("keeps the identity of each part that did not change, also over a new connection", async () => {
  const { mock, client } = await mockAndClient();
  mock.setState({ todos: [todo("a"), todo("b"), todo("c")] });
  const store = subscribed(client);
  await store.shows({ status: "open", conversation: { previews: [] } });
  const before = store.getSnapshot();
  expect(store.getSnapshot()).toBe(before);

  await mock.disrupt("drop-streams");
  mock.setState({ todos: [todo("b"), todo("c", "Renamed")] });
  await store.shows({ status: "open", state: { todos: mock.state().todos } });
  const after = store.getSnapshot();
  expect(after.state.todos[0]).toBe(before.state.todos[1]);
  expect(after.state.plan).toBe(before.state.plan);
  for (const part of ["tools", "calls", "conversation"]) expect(after[part]).toBe(before[part]);
  expect(before.state.todos).toHaveLength(3);
});

it("changes no value by keeping identities, and keeps an equal value whole", () => {
  const property = fc.property(fc.json(), fc.json(), (a, b) => {
    const before = JSON.parse(a);
    expect(keepIdentity(before, JSON.parse(b))).toEqual(JSON.parse(b));
    expect(keepIdentity(before, JSON.parse(a))).toBe(before);
  });
  fc.assert(property, { seed: 1 });
  const deep = () => JSON.parse(`${"[".repeat(10_000)}${"]".repeat(10_000)}`);
  expect(keepIdentity(deep(), deep())).toHaveLength(1);
});

it("reads the state once for a burst of events, and once for a long replay", async () => {
  const { mock, client } = await mockAndClient();
  const burst = (text) => {
    for (let n = 1; n <= 60; n++) mock.setState({ goal: { text: `${text} ${n}` } });
  };
  burst("Before");
  const store = subscribed(client);
  await store.shows({ status: "open" });
  burst("After");
  await store.shows({ state: { goal: { text: "After 60" } } });
  expect(mock.journal({ path: "/state" })).toHaveLength(2);
});

it("takes up the tools of a new scenario", async () => {
  const { mock, client } = await mockAndClient();
  const store = subscribed(client);
  await store.shows({ status: "open" });
  await mock.useScenario({ fixtures: false, tools: { deploy: { description: "Deploys" } } });
  await store.shows({ tools: [{ name: "deploy" }] });
});

it("connects with the first subscriber, stays through strict mode, and closes after the last", async () => {
  const { mock, client } = await mockAndClient();
  const store = createStore(client);
  await client.health();
  expect(mock.journal({ kind: "exchange" })).toHaveLength(1);

  const seen = [];
  const listener = () => seen.push(store.getSnapshot().status);
  store.subscribe(listener)();
  const first = store.subscribe(listener);
  await eventually(() => expect(seen).toContain("open"));
  first();
  const [second, third] = [store.subscribe(listener), store.subscribe(listener)];
  second();
  mock.setState({ goal: "still here" });
  await eventually(() => expect(store.getSnapshot().state.goal).toBe("still here"));
  expect(mock.journal({ path: "/events" })).toHaveLength(1);

  third();
  await eventually(() => expect(openStreams(mock)).toEqual([]));
  mock.setState({ goal: "back" });
  onTestFinished(store.subscribe(listener));
  await eventually(() => expect(store.getSnapshot()).toMatchObject({ status: "open", state: { goal: "back" } }));
});

it("is open with no conversation on a sidecar that has none", async () => {
  const errors = [{ route: "/conversation*", code: "not_found" }];
  const { mock, client } = await mockAndClient({ scenario: { faults: { errors } } });
  const store = subscribed(client);
  await mock.waitFor({ path: "/conversation/events", status: 404 }, 30_000);
  await store.shows({ status: "open", error: undefined, conversation: undefined });
});

it("reads again after a failed read, and fails for good on a wrong token", async () => {
  const { mock, client } = await mockAndClient({ scenario: { faults: { errors: [{ route: "/state" }] } } });
  const store = subscribed(client);
  await store.shows({ status: "retrying", error: { status: 500 } });
  await mock.setFaults({});
  await store.shows({ status: "open", error: undefined, state: mock.state() });
  const refused = subscribed(createClient({ url: mock.origin, token: "wrong", ...QUICK }));
  await refused.shows({ status: "failed", error: { code: "unauthorized" } });
});

it("does not take a report that comes after its call's end for a running call", async () => {
  const { mock, client } = await mockAndClient();
  const store = subscribed(client);
  const call = { name: "build", invokeId: "reused", toolCallId: "first" };
  mock.pushEvent("tool.invoked", { ...call, ok: true });
  mock.pushEvent("tool.progress", { ...call, partial: "late" });
  mock.pushEvent("tool.progress", { ...call, invokeId: "other", toolCallId: "second", partial: 1 });
  await store.shows({ calls: [{ invokeId: "other" }] });
  mock.pushEvent("tool.progress", { ...call, toolCallId: "third", partial: 2 });
  await store.shows({ calls: [{ invokeId: "other" }, { invokeId: "reused", progress: 2 }] });
});

it("leaves out what is malformed in a conversation, live and stored, and goes on", async () => {
  const { url, conversation } = await variant();
  const store = subscribed(createClient({ url, ...QUICK }));
  await store.shows({ conversation: { previews: [] } });
  const turn = (id) => ({ kind: "turn", turn: { id, role: "user", origin: { kind: "replay" }, parts: [] } });
  conversation.emit(turn("a"));
  for (const kind of ["preview", "turn", "notice"]) {
    for (const fields of [undefined, null, {}, { messageId: "m", blocks: "text" }])
      conversation.emit({ kind, [kind]: fields });
  }
  conversation.publish("turn", "null");
  conversation.emit(turn("b"));
  const whole = {
    status: "open",
    conversation: { view: { turns: [{ id: "a" }, { id: "b" }], notices: [] }, previews: [] },
  };
  await store.shows(whole);
  await subscribed(createClient({ url })).shows(whole);
});
