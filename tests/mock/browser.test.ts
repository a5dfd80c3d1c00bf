// The built browser mock, here in Node. browser-guide.test.ts runs it in Chromium and in the DOMs of test runners.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { checkSidecar } from "../../harness/sidecar/index.ts";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import { ROOT } from "../support/cli.ts";
import { CROWD_CHECKS, findings, idsWith, listening, SLOW_CHECKS } from "../support/sidecars.ts";
import { eventually, mockFor, send } from "./support.ts";

const BUILT = join(ROOT, "dist/mock-server/browser/index.js");
const { createMock } = await import(BUILT);

async function browserMock(options) {
  const mock = await createMock({ onWarning: expect.unreachable, ...options });
  onTestFinished(mock.close);
  const ask = (path, body, init) =>
    mock.fetch(`${path}?session=${mock.token}`, {
      ...(body && { method: "POST", body: JSON.stringify(body) }),
      ...init,
    });
  return Object.assign(mock, { ask });
}

/** Puts the mock's `fetch` on a port, and adds nothing. */
function bridge(mock) {
  return createServer(async (req, res) => {
    const gone = new AbortController();
    res.on("close", () => gone.abort());
    const { method, headers } = req;
    const body = method === "GET" || method === "HEAD" ? undefined : Readable.toWeb(req);
    try {
      const reply = await mock.fetch(mock.origin + req.url, {
        method,
        headers,
        body,
        duplex: "half",
        signal: gone.signal,
      });
      res.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
      await pipeline(reply.body, res);
    } catch {
      res.destroy();
    }
  });
}

/** Reads a stream to its end. */
async function readAll({ body }) {
  let text = "";
  try {
    for await (const piece of body.pipeThrough(new TextDecoderStream())) text += piece;
    return { text, ended: "cleanly" };
  } catch {
    return { text, ended: "abruptly" };
  }
}

test("it passes the suite with --strict", async () => {
  const mock = await browserMock({ heartbeatMs: 200, scenario: { conversation: { tokenMs: 1 } } });
  const target = `${await listening(bridge(mock))}/?session=${mock.token}`;
  // These ask for a process, a file, a listener of its own or a long wait.
  const needMore = ["lifecycle", "discovery.*", "auth.loopback-only", "conversation.stalled-reader", ...SLOW_CHECKS];
  // A crowd reaches only the core, which is the same as in Node.
  const skip = [...needMore, ...CROWD_CHECKS];
  const report = await checkSidecar({ target, strict: true, seed: 1, heartbeatMs: 200, skip });
  expect([findings(report), idsWith("not-run", report), report.verdict]).toEqual([[], [], "conforms"]);
});

test("it is under 100 kB gzipped, and imports nothing", () => {
  const code = readFileSync(BUILT, "utf8");
  expect(gzipSync(code).length).toBeLessThan(100_000);
  expect(code).not.toMatch(/^import\b|\bimport\(/m);
});

test.for(BUILT_IN_SCENARIOS)("the scenario %s plays as it does in Node", async (scenario) => {
  const options = { scenario, seed: 7, clock: "manual" };
  const [inBrowser, inNode] = [await browserMock(options), await mockFor(options)];
  const after = async (mock) => {
    await mock.advance(5000);
    return [mock.state(), mock.journal({ kind: "event" }), mock.status().faults];
  };
  expect(await after(inBrowser)).toEqual(await after(inNode));
  for (const mock of [inBrowser, inNode]) await mock.setFaults({});
  expect((await (await inBrowser.ask("/tools")).json()).result).toEqual((await send(inNode, "/tools")).result);
});

test.for([
  [{ dropStreamsAfter: 1 }, "abruptly", /data: "né"\n\n$/],
  [{ dropMidEvent: true }, "abruptly", /id: 2\nevent: e\ndata: "sec$/],
  [{ crlf: true, splitCharacters: true }, "cleanly", /data: "né"\r\n\r\n.*server-close/s],
])("with %o a stream ends %s, and loses nothing that came before", async ([faults, ended, text]) => {
  const mock = await browserMock({ scenario: { faults } });
  const reading = readAll(await mock.ask("/events"));
  for (const payload of ["né", "second"]) mock.pushEvent("e", payload);
  await mock.close();
  expect(await reading).toEqual({ ended, text: expect.stringMatching(text) });
});

test("an aborted request rejects with its reason, and ends its call", async () => {
  const mock = await browserMock();
  const caller = new AbortController();
  const waiting = mock.ask("/tools/conformance-wait", { args: { ms: 600_000 } }, { signal: caller.signal });
  await mock.waitFor({ name: "tool.progress" });
  caller.abort("left");
  await expect(waiting).rejects.toBe("left");
  await eventually(() => expect(mock.journal({ name: "tool.invoked" })).toMatchObject([{ body: { cancelled: true } }]));
});

test("a reader that cancels ends its stream", async () => {
  const mock = await browserMock();
  await (await mock.ask("/events")).body.cancel();
  await eventually(() => expect(mock.journal({ path: "/events" })).toMatchObject([{ state: "done" }]));
});

test("like pi, it coerces arguments and drops an oversize body", async () => {
  const mock = await browserMock({ like: "pi" });
  expect((await mock.ask("/tools/conformance-echo", { args: { text: 5 } })).status).toBe(200);
  await expect(mock.ask("/cancel", { pad: "x".repeat(3_000_000) })).rejects.toThrow(TypeError);
});

test("a restart changes the token, and a close ends what is held back", async () => {
  const mock = await browserMock();
  const before = mock.url;
  await mock.restart();
  expect([(await mock.fetch(before)).status, (await mock.ask("/health")).status]).toEqual([403, 200]);
  await mock.setFaults({ latencyMs: 600_000 });
  const held = mock.ask("/health");
  await mock.close();
  await expect(held).rejects.toThrow("was lost");
  await expect(mock.ask("/health")).rejects.toThrow("not running");
});

test.for([
  [{ scenario: "app.yaml" }, "reads no files"],
  [{ scenario: { timeline: [{ say: [{ play: "saved.jsonl" }] }] } }, "cannot be played"],
  [{ scenario: { tool: {} } }, "$.tool is not a known field"],
  [{ port: 4100 }, "no option port"],
])("createMock refuses %j", async ([options, message]) => {
  await expect(createMock(options)).rejects.toThrow(message);
});

test("its fetch refuses another origin", async () => {
  await expect((await browserMock()).fetch("http://127.0.0.1:1/health")).rejects.toThrow("reaches only");
});
