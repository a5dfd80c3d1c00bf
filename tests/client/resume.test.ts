import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createClient } from "../../client/index.ts";
import { eventually, follow, QUICK } from "./support.ts";

/**
 * A sidecar behind the client's `fetch` option, for logs and encodings that the mock does not make. By default it
 * keeps its address, token and session over a restart, and says no goodbye: the hardest kind to notice.
 */
function sidecar({ firstId = 1n, step = 1n, retained = 256, lineEnd = "\n", chunkBytes = Infinity } = {}) {
  let log = [];
  let nextId = firstId;
  let stream;
  const encode = ({ id, data }) => Buffer.from(`id: ${id}\nevent: note\ndata: ${data}\n\n`.replaceAll("\n", lineEnd));
  const write = (bytes) => {
    for (let at = 0; at < bytes.length; at += chunkBytes) stream?.enqueue(bytes.subarray(at, at + chunkBytes));
  };
  const self = {
    isUp: true,
    sessionId: "same",
    cursors: [],
    push(value, data = JSON.stringify(value)) {
      log = [...log, { id: nextId, data }].slice(-retained);
      nextId += step;
      write(encode(log.at(-1)));
    },
    drop(lastWords = "") {
      write(Buffer.from(lastWords));
      stream?.close();
      stream = undefined;
    },
    restart(sessionId = self.sessionId) {
      self.drop();
      self.sessionId = sessionId;
      [log, nextId] = [[], firstId];
    },
    async fetch(url, { headers, signal }) {
      if (!self.isUp) throw new TypeError("fetch failed");
      if (url.endsWith("/health")) return Response.json({ ok: true, result: { sessionId: self.sessionId } });
      const cursor = headers["last-event-id"];
      self.cursors.push(cursor);
      const body = new ReadableStream({
        start(controller) {
          stream = controller;
        },
      });
      const own = stream;
      signal.addEventListener("abort", () => {
        own.error(signal.reason);
        if (stream === own) stream = undefined;
      });
      write(Buffer.concat(log.filter(({ id }) => cursor === undefined || id > BigInt(cursor)).map(encode)));
      return new Response(body, { headers: { "content-type": "text/event-stream" } });
    },
  };
  return self;
}

const clientOf = ({ fetch }, options) =>
  createClient({ url: "http://127.0.0.1/?session=t", fetch, ...QUICK, ...options });

async function followed(server, notes) {
  for (const note of notes) server.push(note);
  const seen = follow(clientOf(server).followEvents);
  await eventually(() => expect(seen.notes()).toEqual(notes));
  return seen;
}

describe("resuming", () => {
  it("takes a wide step in the ids for no gap, even beyond 2^53", async () => {
    const server = sidecar({ firstId: 2n ** 60n, step: 1000n });
    const seen = await followed(server, ["a"]);
    server.drop();
    server.push("b");
    await eventually(() => expect(seen.notes()).toEqual(["a", "b"]));
    expect(seen.gaps).toEqual([]);
    expect(server.cursors).toEqual([undefined, String(2n ** 60n - 1n)]);
  });

  it("resumes from negative ids, and through 0", async () => {
    const server = sidecar({ firstId: -2n });
    const seen = await followed(server, ["a"]);
    for (const note of "bcd") {
      server.drop();
      server.push(note);
      await eventually(() => expect(seen.notes().at(-1)).toBe(note));
    }
    expect([seen.notes(), seen.gaps]).toEqual([[..."abcd"], []]);
    expect(server.cursors).toEqual([undefined, "-3", "-2", "0"]);
  });

  it("reports an evicted cursor", async () => {
    const server = sidecar({ retained: 2 });
    const seen = await followed(server, ["a"]);
    server.drop();
    for (const note of "bcd") server.push(note);
    await eventually(() => expect(seen.notes()).toEqual(["a", "c", "d"]));
    expect(seen.gaps).toEqual(["evicted"]);
  });

  it("hands over all that follows a gap, also when it is more than the client retains", async () => {
    const server = sidecar({ retained: 300 });
    const seen = await followed(server, ["a"]);
    server.drop();
    const notes = Array.from({ length: 300 }, (_, index) => index);
    for (const note of notes) server.push(note);
    await eventually(() => expect(seen.notes()).toEqual(["a", ...notes]));
  });

  it("notices a restart whose log has already passed the cursor", async () => {
    const server = sidecar();
    const seen = await followed(server, ["a", "b"]);
    server.restart();
    for (const note of "xyz") server.push(note);
    await eventually(() => expect(seen.notes()).toEqual([..."abxyz"]));
    expect(seen.gaps).toEqual(["restarted"]);
  });

  it("recovers a shorter log at its first live event", async () => {
    const server = sidecar();
    const seen = await followed(server, [..."abcd"]);
    server.restart();
    server.push("x");
    await seen.opened(2);
    server.push("y");
    await eventually(() => expect(seen.notes()).toEqual([..."abcdxy"]));
    expect(seen.gaps).toEqual(["restarted"]);
  });

  it("recovers a shorter log at once when the session is new", async () => {
    const server = sidecar();
    const seen = await followed(server, [..."abcd"]);
    server.restart("new");
    server.push("x");
    await eventually(() => expect(seen.notes()).toEqual([..."abcdx"]));
  });

  it("passes on data that is not JSON as undefined, and reads on", async () => {
    const server = sidecar();
    server.push(undefined, "undefined");
    server.push("a");
    const seen = follow(clientOf(server).followEvents);
    await eventually(() => expect(seen.notes()).toEqual([undefined, "a"]));
  });

  it("doubles its wait up to the limit, and starts low again after a success", async () => {
    const server = sidecar();
    server.isUp = false;
    const delays = [];
    const onStatus = ({ state, delayMs }) => {
      if (state === "retrying") server.isUp = delays.push(delayMs) === 5;
      else server.drop();
    };
    follow(clientOf(server, { backoff: { minMs: 8, maxMs: 64 } }).followEvents, { onStatus });
    await eventually(() => expect(delays.length).toBeGreaterThan(5));
    for (const [index, ceiling] of [8, 16, 32, 64, 64, 8].entries()) {
      expect(delays[index]).toBeGreaterThanOrEqual(ceiling * 0.75);
      expect(delays[index]).toBeLessThanOrEqual(ceiling);
    }
  });

  it("ends with a handler's own error, and does not retry", async () => {
    const server = sidecar();
    server.push("a");
    const onEvent = () => JSON.parse("{");
    await expect(clientOf(server).followEvents({ onEvent })).rejects.toThrow(SyntaxError);
  });

  it("calls no handler after the abort, even within one batch", async () => {
    const server = sidecar();
    const stop = new AbortController();
    const seen = [];
    const onEvent = ({ data }) => seen.push(data) && stop.abort();
    const onStatus = () => server.drop("data: 1\n\ndata: 2\n\n");
    await clientOf(server).followEvents({ signal: stop.signal, onEvent, onStatus });
    expect(seen).toEqual([1]);
  });

  it("loses and doubles nothing, whatever the ids, line ends, chunks and cuts", async () => {
    const shape = fc.record({
      firstId: fc.oneof(fc.bigInt(-5n, 1n), fc.bigInt(-(2n ** 64n), 2n ** 64n)),
      step: fc.bigInt(1n, 50n),
      lineEnd: fc.constantFrom("\n", "\r\n", "\r"),
      chunkBytes: fc.constantFrom(1, 2, 7, Infinity),
    });
    const steps = fc.array(fc.constantFrom("push", "push", "drop", "cut", "settle", "restart"), { maxLength: 12 });
    const property = fc.asyncProperty(shape, steps, async (shape, steps) => {
      const server = sidecar(shape);
      const stop = new AbortController();
      const seen = follow(clientOf(server).followEvents, { signal: stop.signal });
      const pushed = [];
      let restarts = 0;
      const push = () => server.push(pushed[pushed.push(`é😀 ${pushed.length}`) - 1]);
      const settle = () => eventually(() => expect(seen.notes()).toEqual(pushed));
      try {
        for (const step of [...steps, "push", "settle"]) {
          if (step === "push") push();
          if (step === "drop") server.drop();
          if (step === "cut") server.drop('id: 99999999999999999999999\nevent: note\ndata: "cut"\n');
          if (step === "settle" || step === "restart") await settle();
          if (step === "restart") server.restart(`session ${++restarts}`);
        }
      } finally {
        stop.abort();
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
