import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { call, listen, mockFor, send } from "./support.ts";

const faulty = (faults, options) => mockFor({ scenario: { faults }, ...options });
const discoveryOf = (mock) => JSON.parse(readFileSync(mock.discoveryPath, "utf8"));

test("latency holds a reply back", async () => {
  const mock = await faulty({ latencyMs: 600_000 });
  const held = send(mock, "/health").catch(() => "never answered");
  await mock.waitFor({ path: "/health" });
  await mock.setFaults({ latencyMs: 1 });
  expect((await send(mock, "/state")).status).toBe(200);
  await mock.close();
  expect(await held).toBe("never answered");
});

test("a route fails for its next requests only, and its tool does not run", async () => {
  const mock = await faulty({
    errors: [
      { route: "POST /tools/*-echo", times: 2, code: "rate_limited" },
      { route: "/state/*", status: 502 },
    ],
  });
  const echo = async (target = mock) => (await call(target, "conformance-echo", { text: "", key: "k" })).status;
  expect([await echo({ origin: mock.origin, token: "wrong" }), await echo(), await echo(), await echo()]).toEqual([
    403, 429, 429, 200,
  ]);
  expect((await call(mock, "conformance-log", { key: "k" })).result.details.started).toBe(1);
  expect([(await send(mock, "/state/goal")).status, (await send(mock, "/state")).status]).toEqual([502, 200]);
  expect(mock.status().faults.errors).toEqual([{ route: "/state/*", status: 502 }]);
});

test("a request for an unknown route is a 404, and leaves a fault on every route unused", async () => {
  const mock = await faulty({ errors: [{ route: "*", times: 1 }] });
  const status = async (path) => (await send(mock, path)).status;
  expect([await status("/favicon.ico"), await status("/health"), await status("/health")]).toEqual([404, 500, 200]);
});

test("with no session, calls and state are 503 and health is not", async () => {
  const mock = await faulty({ noSession: true });
  const replies = [
    await send(mock, "/state"),
    await send(mock, "/state/goal"),
    await call(mock, "x"),
    await send(mock, "/health"),
  ];
  expect(replies.map(({ status, code }) => code ?? status)).toEqual(["no_context", "no_context", "no_context", 200]);
});

test.each([
  [{ dropStreamsAfter: 2 }, /data: "second"\n\n$/],
  [{ dropStreamsAfter: 2, dropMidEvent: true }, /id: 3\nevent: e\ndata: "th$/],
])("with %o a stream drops, and a resumed one has the rest", async (faults, ending) => {
  const mock = await faulty(faults);
  const stream = await listen(mock);
  for (const payload of ["first", "second", "third"]) mock.pushEvent("e", payload);
  expect([await stream.ended, stream.named("e")]).toEqual(["abruptly", ["first", "second"]]);
  expect(stream.text()).toMatch(ending);
  expect(await (await listen(mock, "/events", { "last-event-id": 2 })).next("e")).toBe("third");
});

test.each([
  ["drop-streams", /connected\n\n$/],
  ["cut-streams", /data: \{[^\n]+$/],
])("%s ends every stream at once", async (disruption, ending) => {
  const mock = await faulty({});
  const streams = [
    await listen(mock),
    await listen(mock, "/conversation/events"),
    await listen(mock.control, "/sidecar/events"),
  ];
  await send(mock.control, "/api/disrupt", { disruption });
  for (const stream of streams) expect([await stream.ended, stream.events]).toEqual(["abruptly", []]);
  for (const stream of streams.slice(0, 2)) expect(stream.text()).toMatch(ending);
});

test("a silent stream opens and carries nothing, until the silence ends", async () => {
  const mock = await faulty({ silentStreams: true }, { heartbeatMs: 1 });
  const stream = await listen(mock);
  mock.pushEvent("held");
  await call(mock, "conformance-wait", { ms: 100 });
  expect([stream.response.statusCode, stream.text()]).toEqual([200, ""]);
  await mock.setFaults({});
  await stream.next("tool.invoked");
  expect(stream.names()).toEqual(["held", "tool.progress", "tool.invoked"]);
});

test("split characters, CRLF and multi-line data are hard to read, and mean the same", async () => {
  const mock = await faulty({ splitCharacters: true, crlf: true, multilineData: true });
  const stream = await listen(mock);
  const payload = { text: "né\n你好 🎉" };
  mock.pushEvent("e", payload);
  expect(await stream.next("e")).toEqual(payload);
  expect(stream.chunks.some((chunk) => !isUtf8(chunk))).toBe(true);
  expect(stream.text()).toContain('data: {\r\ndata:  "text"');
  expect((await call(mock, "conformance-echo", payload)).result.details).toEqual(payload);
});

test("eviction leaves a client's cursor behind the log", async () => {
  const mock = await faulty({});
  const stream = await listen(mock);
  mock.pushEvent("seen");
  await mock.disrupt("evict-events");
  expect([await stream.ended, stream.names()]).toEqual(["abruptly", ["seen"]]);
  const resumed = await listen(mock, "/events", { "last-event-id": 1 });
  await resumed.next("mock.filler");
  expect(resumed.events[0].id).toBeGreaterThan(2);
});

test("a restart brings a new port, token, session and ids, unless it keeps the address", async () => {
  const mock = await mockFor({ cwd: scratchFolder() });
  const before = discoveryOf(mock);
  const stream = await listen(mock);
  mock.pushEvent("old");
  await mock.disrupt("restart");
  expect(await stream.next("server-close")).toEqual({ reason: "restart" });
  const after = discoveryOf(mock);
  for (const field of ["port", "token", "sessionId", "ownerToken"]) expect(after[field]).not.toBe(before[field]);
  expect(after.url).toBe(mock.url);
  mock.pushEvent("new");
  expect(mock.journal({ name: "new" })[0].eventId).toBe(1);

  await mock.restart({ keepAddress: true });
  expect([mock.url, mock.sessionId === after.sessionId, mock.status().restarts]).toEqual([after.url, false, 2]);
});

test("a restart can keep the port and change the token, as pi does for a new session", async () => {
  const mock = await mockFor({ cwd: scratchFolder(), like: "pi" });
  const { origin, port, token } = mock;
  await send(mock.control, "/api/restart", { keepPort: true });
  expect(discoveryOf(mock)).toMatchObject({ port, token: mock.token });
  expect([(await send({ origin, token }, "/health")).status, (await send(mock, "/health")).status]).toEqual([403, 200]);
});

test("a stale discovery file leads nowhere, outlasts a restart, and is put right", async () => {
  const mock = await mockFor({ cwd: scratchFolder() });
  await mock.setFaults({ staleDiscovery: true });
  await mock.restart();
  const { port, token, pid } = discoveryOf(mock);
  expect([port === mock.port, token === mock.token, pid === process.pid]).toEqual([false, false, false]);
  await mock.setFaults({});
  expect(discoveryOf(mock).url).toBe(mock.url);
  await mock.close();
  expect(existsSync(mock.discoveryPath)).toBe(false);
});
