import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { get } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createParser } from "eventsource-parser";
import { onTestFinished, vi } from "vitest";
import { startMock } from "../../mock-server/index.ts";
import { scratchFolder } from "../support/cli.ts";

const PATIENCE_MS = 30_000;

export const eventually = (check) => vi.waitFor(check, { timeout: PATIENCE_MS, interval: 10 });

/** A mock that lasts for one test. Its warnings are collected. */
export async function mockFor(options = {}) {
  const warnings = [];
  const mock = await startMock({ onWarning: (message) => warnings.push(message), ...options });
  onTestFinished(() => mock.close());
  return Object.assign(patient(mock), { warnings });
}

/** The product's 5 s are too few on a busy machine. */
export function patient(mock) {
  const { waitFor, waitForCall, reached, nextApproval, nextQuestion } = mock;
  return Object.assign(mock, {
    waitForCall: (name, args, timeoutMs = PATIENCE_MS) => waitForCall(name, args, timeoutMs),
    reached: (name, timeoutMs = PATIENCE_MS) => reached(name, timeoutMs),
    waitFor: (filter, timeoutMs = PATIENCE_MS) => waitFor(filter, timeoutMs),
    nextApproval: (timeoutMs = PATIENCE_MS) => nextApproval(timeoutMs),
    nextQuestion: (timeoutMs = PATIENCE_MS) => nextQuestion(timeoutMs),
  });
}

/** A GET or, with a body, a POST to a sidecar or a control port. It gives the envelope, with the status beside it. */
export async function send({ origin, token }, path, body, init = {}) {
  const response = await fetch(origin + path, {
    ...(body !== undefined && { method: "POST", body: JSON.stringify(body) }),
    ...init,
    headers: { authorization: `Bearer ${token}`, ...init.headers },
  });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}

export const call = (mock, tool, args = {}, more = {}) => send(mock, `/tools/${tool}`, { args, ...more });
export const textOf = (reply) => reply.result.content[0].text;

/** Reads an SSE stream for the rest of the test. `ended` resolves to how it ended. */
export async function listen({ origin, token }, path = "/events", headers = {}) {
  const request = get(origin + path, { headers: { authorization: `Bearer ${token}`, ...headers }, agent: false });
  onTestFinished(() => void request.destroy());
  const [response] = await once(request, "response");
  const [events, chunks, decoder] = [[], [], new TextDecoder()];
  const parser = createParser({
    onEvent: ({ id, event, data }) => events.push({ id: id && Number(id), name: event, data: JSON.parse(data) }),
  });
  request.on("error", () => {});
  response.on("error", () => {});
  response.on("data", (chunk) => {
    chunks.push(chunk);
    parser.feed(decoder.decode(chunk, { stream: true }));
  });
  const named = (name) => events.filter((event) => event.name === name).map(({ data }) => data);
  return {
    response,
    events,
    chunks,
    named,
    names: () => events.map(({ name }) => name),
    text: () => Buffer.concat(chunks).toString(),
    ended: new Promise((resolve) => response.on("close", () => resolve(response.complete ? "cleanly" : "abruptly"))),
    /** Waits for `count` events of a name, and gives the data of the last of them. */
    next: (name, count = 1) =>
      eventually(() => {
        if (named(name).length < count) throw new Error(`${named(name).length} of ${count} ${name} events came`);
        return named(name)[count - 1];
      }),
  };
}

/** Proves that no more events are on their way: a later one arrives first. */
export async function drained(mock, stream) {
  const count = stream.named("sentinel").length + 1;
  mock.pushEvent("sentinel");
  await stream.next("sentinel", count);
  return stream.names().filter((name) => name !== "sentinel");
}

/** Sends a request exactly as written, and gives all that comes back. */
export async function sendRaw({ port }, requestLine, headers = [], body = Buffer.alloc(0)) {
  const socket = connect(port, "127.0.0.1");
  const host = headers.some((line) => /^host:/i.test(line)) ? [] : ["Host: 127.0.0.1"];
  const head = [requestLine, ...host, "Connection: close", `Content-Length: ${Buffer.byteLength(body)}`, ...headers];
  socket.write(Buffer.concat([Buffer.from(`${head.join("\r\n")}\r\n\r\n`, "latin1"), Buffer.from(body)]));
  const text = Buffer.concat(await socket.toArray()).toString();
  const split = text.indexOf("\r\n\r\n");
  return { status: Number(text.split(" ")[1]), head: text.slice(0, split), ...JSON.parse(text.slice(split + 4)) };
}

export function saved(name, content, folder = scratchFolder()) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
