import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchesGlob } from "../../mock-server/scenario/match.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import envelopeSchema from "../../specs/schemas/envelope.json" with { type: "json" };
import { call, mockFor, send, sendRaw, textOf } from "./support.ts";

const envelopeProblems = validatorFor(envelopeSchema);
const anyBytes = fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes).toString("latin1"));
const oneLine = anyBytes.map((text) => text.replace(/[\r\n]/g, ""));
const segment = fc.oneof(
  fc.constantFrom(
    "tools",
    "state",
    "todo",
    "health",
    "api",
    "..",
    "",
    "%zz",
    "%00",
    "%E0%A4",
    "__proto__",
    "*",
    "[",
    ":",
  ),
  fc.webSegment(),
  oneLine,
);
const path = fc.oneof(
  fc.constantFrom(
    "/cancel",
    "/tools/todo",
    "/tools/conformance-echo",
    "/conversation/messages",
    "/state/goal",
    "*",
    "http://[",
    "http://localhost",
  ),
  fc.constantFrom(
    ...["events", "state", "faults", "conversation", "scenario", "clock", "journal"].map((name) => `/api/${name}`),
  ),
  fc.array(segment, { minLength: 1, maxLength: 3 }).map((segments) => `/${segments.join("/")}`),
);
const header = fc.oneof(
  fc.constantFrom(
    "If-None-Match: *",
    "Content-Encoding: gzip",
    "Transfer-Encoding: chunked",
    "Expect: luck",
    "Upgrade: h2c",
    `X: ${"x".repeat(20_000)}`,
  ),
  fc
    .tuple(fc.constantFrom("Host", "Origin", "Content-Type", "Accept", "Range", "Cookie"), oneLine)
    .map((pair) => pair.join(": ")),
);
const fields = fc.dictionary(
  fc.constantFrom("args", "invokeId", "timeoutMs", "token", "text", "name", "kind", "goal", "__proto__"),
  fc.jsonValue({ maxDepth: 2 }),
);
const body = fc.oneof(
  fields.map((value) => JSON.stringify(value)),
  fc.json(),
  fc.uint8Array(),
  fc.constant(`{"args":{"text":"","deep":${"[".repeat(7000)}${"]".repeat(7000)}}}`),
);
const method = fc.constantFrom("GET", "GET", "POST", "POST", "POST", "PUT", "OPTIONS", "CONNECT", "BREW");

describe.each(["sidecar", "control"])("the %s port", (port) => {
  test("answers any path, header and body with an envelope, and is none the worse", async () => {
    const mock = await mockFor();
    const target = port === "control" ? mock.control : mock;
    const request = fc.record({ method, path, headers: fc.array(header, { maxLength: 2 }), body });
    const property = fc.asyncProperty(request, async ({ method, path, headers, body }) => {
      // The inspector page is the one reply that is not JSON.
      fc.pre(!/^(\/|http:\/\/localhost)([?#]|$)/.test(path) || port === "sidecar");
      const reply = await sendRaw(
        target,
        `${method} ${path} HTTP/1.1`,
        [`Authorization: Bearer ${mock.token}`, ...headers],
        body,
      );
      expect(envelopeProblems(reply)).toEqual([]);
      expect(reply.head).toMatch(/content-type: application\/json/);
      expect(reply.ok).toBe(reply.status === 200);
      expect(reply.status).toBeLessThan(500);
    });
    await fc.assert(property, { seed: 1, numRuns: 600 });
    expect((await send(mock, "/health")).status).toBe(200);
    expect((await send(mock.control, "/api/journal")).status).toBe(200);
  });
});

describe("a bad handler harms only its own call", () => {
  const cycle = {};
  cycle.self = cycle;
  const handlers = {
    throws() {
      throw new Error("boom");
    },
    "rejects with nothing": () => Promise.reject(),
    "returns nothing"() {},
    "returns text in place of content": () => ({ text: "hi" }),
    "sets a key that the state lacks"(_, { setState }) {
      setState({ todo: [] });
      return "set";
    },
    "returns a cycle": () => ({ content: cycle }),
    "returns a BigInt": () => ({ content: [], details: 1n }),
    "sets a cycle as state": (_, { setState }) => setState({ goal: cycle }),
    "asks a cycle": (_, { ask }) => ask([cycle]),
    "reports a cycle from a timer": (_, { progress }) => new Promise(() => setTimeout(progress, 1, cycle)),
  };

  test.each(Object.keys(handlers))("one that %s", async (name) => {
    const mock = await mockFor({ scenario: { tools: { bad: { handler: handlers[name] }, good: { text: "fine" } } } });
    expect(await call(mock, "bad")).toMatchObject({ status: 500, code: "tool_error" });
    expect(mock.journal({ kind: "event" })).toMatchObject([{ name: "tool.invoked", body: { ok: false } }]);
    expect([textOf(await call(mock, "good")), (await send(mock, "/state")).status]).toEqual(["fine", 200]);
  });

  test("one that hangs gives its slot back at each time-out", async () => {
    const mock = await mockFor({ scenario: { tools: { hangs: { handler: () => new Promise(() => {}) } } } });
    for (let count = 0; count < 20; count++) expect((await call(mock, "hangs", {}, { timeoutMs: 1 })).status).toBe(499);
  });

  test("one whose background work fails gets a warning", async () => {
    const handler = (_, { background }) => {
      background(() => Promise.reject(new Error("late")));
      return "started";
    };
    const mock = await mockFor({ scenario: { tools: { tool: { handler } } } });
    expect([textOf(await call(mock, "tool")), mock.warnings]).toEqual(["started", [expect.stringContaining("late")]]);
  });
});

test("a glob matches what the regular expression for it does", () => {
  const word = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const agrees = (glob, text) => matchesGlob(glob, text) === new RegExp(`^${glob.replaceAll("*", ".*")}$`).test(text);
  fc.assert(fc.property(word("a", "b", "*"), word("a", "b"), agrees), { seed: 1, numRuns: 2000 });
});

test.each([
  [{ like: "PI" }, "like must be pi"],
  [{ clock: "fake" }, "clock must be system or manual"],
  [{ heartbeat: 5 }, "no option heartbeat"],
])("startMock refuses %j", async (options, message) => {
  await expect(mockFor(options)).rejects.toThrow(message);
});
