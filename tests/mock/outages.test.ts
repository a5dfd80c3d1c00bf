import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { BOTH_MOCKS, outcomeOf, watched } from "./both-mocks.ts";
import { eventually, listen, mockFor, send } from "./support.ts";

const scenario = {
  extends: "empty",
  tools: { deploy: { hold: "running", state: { goal: "deployed" }, text: "Done" } },
};

describe.for(BOTH_MOCKS)("%s", ([, start]) => {
  describe.for([undefined, "pi"])("like %s", (like) => {
    test("a crash breaks calls and streams, sends nothing, and lasts until a start", async () => {
      const { mock, client, connect } = await start({ scenario, like });
      const snapshot = watched(client);
      await eventually(() => expect(snapshot().conversation).toBeDefined());
      const calling = outcomeOf(client.invoke("deploy"));
      await mock.reached("running");

      await mock.stop({ crash: true });
      expect([await calling, await outcomeOf(client.health())]).toEqual(["unreachable", "unreachable"]);
      await eventually(() => expect(snapshot().status).toBe("retrying"));
      expect(mock.status()).toMatchObject({ down: "The sidecar has crashed.", holds: [] });
      expect(mock.journal({ kind: "event" })).toEqual([]);
      expect(mock.journal({ state: "dropped" }).map(({ path }) => path)).toEqual(
        expect.arrayContaining(["/events", "/conversation/events", "/tools/deploy"]),
      );

      await mock.start();
      expect([mock.status().down, (await connect().state()).goal]).toEqual([undefined, null]);
    });

    test("drop-calls breaks only the calls, which go on", async () => {
      const { mock, client } = await start({ scenario, like });
      const snapshot = watched(client);
      await eventually(() => expect(snapshot().status).toBe("open"));
      const calling = outcomeOf(client.invoke("deploy"));
      await mock.reached("running");
      await mock.disrupt("drop-calls");
      expect(await calling).toBe("unreachable");
      await client.health();

      mock.release("running");
      await eventually(() => expect(snapshot().state.goal).toBe("deployed"));
      expect(mock.calls()).toMatchObject([{ ending: "result" }]);
      expect(mock.journal({ state: "dropped" })).toMatchObject([{ path: "/tools/deploy" }]);
    });

    test("a route's fault can drop its requests, which then have no effect", async () => {
      const { mock, client } = await start({ scenario, like });
      const errors = ["POST /tools/todo", "GET /state"].map((route) => ({ route, drop: true, times: 1 }));
      await mock.setFaults({ errors });
      const create = () => outcomeOf(client.invoke("todo", { action: "create", subject: "a" }));
      expect([await create(), await outcomeOf(client.state())]).toEqual(["unreachable", "unreachable"]);
      expect(await create()).toContain("Created #0");
      expect(mock.journal({ state: "dropped" })).toHaveLength(2);
      expect(mock.calls()).toMatchObject([{ ending: "refusal", error: { code: "dropped" } }, { ending: "result" }]);
    });
  });

  test("a stop is graceful, and a second stop or start changes nothing", async () => {
    const { mock, client } = await start({ scenario });
    const calling = outcomeOf(client.invoke("deploy"));
    await mock.reached("running");
    await Promise.all([mock.stop(), mock.stop({ crash: true })]);
    expect([await calling, mock.status().down]).toEqual(["cancelled", "The sidecar has been stopped."]);
    expect(mock.journal({ kind: "event" }).map(({ name }) => name)).toEqual(["tool.invoked", "server-close"]);
    await Promise.all([mock.start({ keepAddress: true }), mock.start()]);
    expect([(await client.health()).sessionId, mock.status().restarts]).toEqual([mock.sessionId, 1]);
  });

  test.for([false, true])("keepState keeps the state, the chat and what tools remember (crash: %s)", async (crash) => {
    const talking = { extends: "default", conversation: { tokenMs: 0, replies: [{ steps: [{ text: "Hi" }] }] } };
    const { mock, client } = await start({ scenario: talking });
    await client.invoke("plan-enter");
    await client.invoke("plan-update", { markdown: "# A" });
    await client.sendMessage("One");
    await eventually(async () => expect((await client.conversation()).at(-1).kind).toBe("result"));
    const [state, said] = [mock.state(), await client.conversation()];

    await mock.restart({ crash, keepState: true, keepAddress: true });
    expect(mock.sessionId).not.toBe(state.sessionId);
    await eventually(async () => expect(await client.state()).toEqual({ ...state, sessionId: mock.sessionId }));
    expect(await client.conversation()).toEqual(said);
    expect((await client.invoke("plan-status")).details.revision).toBe(1);
    await client.sendMessage("Two");
    const turns = (await client.conversation()).flatMap(({ turn }) => turn?.seq ?? []);
    expect(turns.slice(0, 5)).toEqual([1, 2, 3, 4, 5]);
  });

  test("what is set while it is down is there after keepState, and no timeline plays meanwhile", async () => {
    const { mock, client } = await start({ clock: "manual" });
    await mock.stop({ crash: true });
    await mock.useScenario({ timeline: [{ atMs: 5, state: { approvalMode: "played" } }] });
    const result = { kind: "result", result: { subtype: "success" } };
    mock.setState({ goal: "set while down" });
    mock.emit(result);
    await mock.advance(10);
    await mock.start({ keepState: true, keepAddress: true });
    expect(await client.state()).toMatchObject({ goal: "set while down", approvalMode: "default" });
    expect(await client.conversation()).toEqual([result]);
  });

  test("a reset brings it back for the same client", async () => {
    const { mock, client } = await start({});
    await mock.stop();
    await mock.reset();
    expect((await client.health()).sessionId).toBe(mock.sessionId);
  });

  test("a route's delay holds up that route alone, and comes before its error", async () => {
    const { mock, client } = await start({ scenario });
    const errors = [
      { route: "/tools/todo", delayMs: 600_000 },
      { route: "/state", delayMs: 1, code: "no_context", times: 1 },
      { route: "/health", delayMs: 1 },
    ];
    await mock.setFaults({ errors });
    const delayed = outcomeOf(client.invoke("todo", { action: "list" }));
    await mock.waitFor({ path: "/tools/todo" });
    expect([await outcomeOf(client.state()), (await client.health()).healthy]).toEqual(["no_context", true]);
    expect(mock.journal({ path: "/tools/todo" })).toMatchObject([{ state: "pending" }]);
    await mock.stop({ crash: true });
    expect(await delayed).toBe("unreachable");
  });
});

test("a crash leaves the discovery file until the next start or the close, and a stop removes it", async () => {
  const mock = await mockFor({ cwd: scratchFolder() });
  const read = () => existsSync(mock.discoveryPath) && JSON.parse(readFileSync(mock.discoveryPath, "utf8"));
  const [before, stream] = [read(), await listen(mock)];
  await mock.stop({ crash: true });
  expect([await stream.ended, stream.names(), read()]).toEqual(["abruptly", [], before]);
  await mock.start();
  expect(read().token).toBe(mock.token);
  await mock.stop();
  await mock.setFaults({ staleDiscovery: true });
  expect(read()).toBe(false);
  await mock.start();
  await mock.stop({ crash: true });
  await mock.close();
  expect(read()).toBe(false);
});

test("the control port says that the sidecar is down, and refuses a wrong option", async () => {
  const mock = await mockFor();
  expect((await send(mock.control, "/api/stop", { crsh: true })).error).toContain("crsh");
  expect((await send(mock.control, "/api/stop", {})).result.down).toContain("stopped");
  expect(await send(mock.control, "/sidecar/health")).toMatchObject({ status: 503, code: "unreachable" });
  await send(mock.control, "/api/start", {});
  expect((await send(mock.control, "/sidecar/health")).status).toBe(200);
});
