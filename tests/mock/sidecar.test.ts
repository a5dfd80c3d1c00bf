// The conformance suite judges the protocol. These are the promises that the mock makes beyond it.
import { once } from "node:events";
import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { createFixtures } from "../../fixtures/tools/index.ts";
import { startVariant } from "../subjects/variant/start.ts";
import { scratchFolder } from "../support/cli.ts";
import { call, eventually, listen, mockFor, saved, send, sendRaw } from "./support.ts";

const MIB = 1024 * 1024;

describe("a variant", () => {
  test("a replacement takes effect in the parts that use it, and later layers wrap earlier ones", async () => {
    const suffix = (text) => ({ "calls.toolCallId": (usual) => () => usual() + text });
    const sidecar = await startVariant({ parts: [suffix("-a"), suffix("-b")] });
    onTestFinished(() => sidecar.close());
    expect((await call(sidecar, "conformance-echo", { text: "" })).result.toolCallId).toMatch(/-a-b$/);
  });

  test("a name that is no part is refused", async () => {
    await expect(startVariant({ parts: { helth: (health) => health } })).rejects.toThrow("no part named helth");
  });
});

describe("CORS", () => {
  const grantTo = async (mock, origin) =>
    (await send(mock, "/health", undefined, { headers: { origin } })).headers.get("access-control-allow-origin");

  test("goes to loopback origins and the listed ones only", async () => {
    const mock = await mockFor({ corsOrigins: ["tauri://app"] });
    for (const origin of ["http://localhost:5173", "https://127.0.0.1", "http://[::1]:80", "tauri://app"]) {
      expect(await grantTo(mock, origin)).toBe(origin);
    }
    for (const origin of ["http://localhost.gui.example", "http://127.0.0.1.gui.example", "null", "file://"]) {
      expect(await grantTo(mock, origin)).toBeNull();
    }
  });

  test("covers preflights, streams and refusals", async () => {
    const mock = await mockFor();
    const origin = "http://localhost:5173";
    const asked = { "access-control-request-method": "POST", "access-control-request-headers": "authorization" };
    const preflight = await fetch(`${mock.origin}/tools/todo`, { method: "OPTIONS", headers: { origin, ...asked } });
    expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([204, "authorization"]);
    expect((await listen(mock, "/events", { origin })).response.headers["access-control-allow-origin"]).toBe(origin);
    expect(await grantTo({ origin: mock.origin, token: "wrong" }, origin)).toBe(origin);
  });
});

describe("streams", () => {
  test("a reader survives a burst far past the limit for stalled ones", async () => {
    const mock = await mockFor();
    const stream = await listen(mock);
    for (let count = 0; count < 20; count++) mock.pushEvent("big", "x".repeat(MIB));
    await new Promise(setImmediate);
    mock.pushEvent("after");
    await stream.next("after");
    expect(stream.named("big")).toHaveLength(20);
  });

  test("a reader that has stalled is dropped, and another is not held up", async () => {
    const mock = await mockFor();
    const [stalled, healthy] = [await listen(mock), await listen(mock)];
    stalled.response.pause();
    for (let count = 1; count <= 30; count++) {
      mock.pushEvent("big", "x".repeat(MIB));
      await healthy.next("big", count);
    }
    stalled.response.resume();
    expect(await stalled.ended).toBe("abruptly");
    expect(stalled.named("big").length).toBeLessThan(30);
  });

  test("an idle one gets heartbeats", async () => {
    const stream = await listen(await mockFor({ heartbeatMs: 10 }));
    await eventually(() => expect(stream.text()).toContain(": ping\n\n: ping\n\n"));
  });

  test("an event name with a line break is refused, and forges no frame", async () => {
    const mock = await mockFor({ scenario: "empty" });
    const reply = await call(mock, "conformance-emit", { events: [{ name: "a\ndata: 1\n\nevent: b" }] });
    expect(reply.code).toBe("tool_error");
    expect(mock.journal({ kind: "event" }).map(({ name }) => name)).toEqual(["tool.invoked"]);
  });
});

test("an oversize body gets a readable 413, also on a connection that closes", async () => {
  const mock = await mockFor();
  const reply = await sendRaw(mock, `POST /cancel?session=${mock.token} HTTP/1.1`, [], Buffer.alloc(12 * MIB, " "));
  expect(reply).toMatchObject({ status: 413, code: "body_too_large" });
});

test("a stop ends a stubborn call, its stream and a half-sent request", async () => {
  const mock = await mockFor();
  const stream = await listen(mock);
  const running = call(mock, "conformance-wait", { ms: 600_000, ignoreAbort: true });
  await stream.next("tool.progress");
  const half = connect(mock.port, "127.0.0.1").resume();
  half.on("error", () => {}).write("GET /health HTTP/1.1\r\n");
  await once(half, "connect");
  await mock.close();
  expect((await running).status).toBe(499);
  expect(await stream.ended).toBe("cleanly");
  expect(stream.names().slice(-2)).toEqual(["tool.invoked", "server-close"]);
});

test("whatever waits on the mock is told when it closes, and so is a later wait", async () => {
  const mock = await mockFor();
  const waits = () => [mock.nextApproval(600_000), mock.nextQuestion(600_000), mock.waitFor({ path: "/x" }, 600_000)];
  const early = Promise.allSettled(waits());
  await mock.close();
  const outcomes = [...(await early), ...(await Promise.allSettled(waits()))];
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(Array(6).fill("The mock has been closed"));
});

test.for(["port", "controlPort"])("a %s that browsers block gets a warning", async (option) => {
  // Another program may have some of them.
  const start = ([port, ...others]) =>
    mockFor({ [option]: port }).catch((error) => (others.length > 0 ? start(others) : Promise.reject(error)));
  const { warnings } = await start([10080, 6566, 6679, 4045]);
  expect(warnings).toEqual([expect.stringMatching(/refuse to connect to port \d+/)]);
});

test("the discovery file takes the place of a link, is private, and leaves no draft", async () => {
  const [cwd, other] = [scratchFolder(), saved("other.json", "mine")];
  mkdirSync(join(cwd, ".workflow"));
  symlinkSync(other, join(cwd, ".workflow/gui.json"));
  const { discoveryPath } = await mockFor({ cwd });
  expect([readFileSync(other, "utf8"), readdirSync(join(cwd, ".workflow"))]).toEqual(["mine", ["gui.json"]]);
  expect(lstatSync(discoveryPath).mode & 0o777).toBe(0o600);
});

describe("the fixture tools, with no server", () => {
  function host(gateway) {
    const seen = [];
    const record = (...values) => void seen.push(values);
    const fixtures = createFixtures({ pushEvent: record, setState: record, gateway });
    const run = (name, args, signal) =>
      fixtures.tools.find((tool) => tool.name === `conformance-${name}`).execute("id", args, signal);
    return { ...fixtures, seen, run };
  }

  test("set the state before they announce it", async () => {
    const { run, seen } = host();
    await run("set-state", { subsystem: "goal", value: 1 });
    expect(seen.map(([first]) => first)).toEqual(["goal", "state.changed"]);
  });

  test("count how far each call got", async () => {
    const { run, gateway } = host();
    await gateway.authorize("conformance-denied", { key: "k" });
    await run("echo", { text: "", key: "k" });
    await expect(run("wait", { ms: 600_000, key: "k" }, AbortSignal.timeout(1))).rejects.toThrow();
    await run("log", { key: "k" });
    expect((await run("log", { key: "k" })).details).toEqual({ authorized: 1, started: 2, aborted: 1, finished: 1 });
  });

  test("leave other tools to the host's gateway", async () => {
    const { gateway } = host({ authorize: async () => ({ block: true, reason: "mine" }), mode: () => "dontAsk" });
    expect(await gateway.authorize("bash", {})).toEqual({ block: true, reason: "mine" });
    expect(await gateway.authorize("conformance-echo", {})).toBeUndefined();
    expect(gateway.mode()).toBe("dontAsk");
  });
});
