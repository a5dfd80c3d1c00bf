import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, vi } from "vitest";
import { createClient } from "../../client/index.ts";
import { startMock } from "../../mock-server/index.ts";

export const QUICK = { backoff: { minMs: 5, maxMs: 40 } };

export const eventually = (assertion) => vi.waitFor(assertion, { timeout: 30_000, interval: 10 });

/** Runs one of the client's `follow` methods until the test ends, and records all that it reports. */
export function follow(method, options = {}) {
  const stop = new AbortController();
  const seen = { events: [], gaps: [], statuses: [], stale: 0, latest: undefined, history: [] };
  const keep = (value) => {
    seen.latest = value;
    seen.history.push(value);
  };
  const done = method({
    signal: stop.signal,
    onEvent: (event) => seen.events.push(event),
    onGap: (cause) => seen.gaps.push(cause),
    onStatus: (status) => seen.statuses.push(status.error?.code ?? status.state),
    onStale: () => seen.stale++,
    onState: keep,
    onChange: keep,
    ...options,
  });
  onTestFinished(() => {
    stop.abort();
    return done;
  });
  return Object.assign(seen, {
    /** The data of the events that the tests push. */
    notes: () => seen.events.filter(({ name }) => name.startsWith("note")).map(({ data }) => data),
    opened: (times = 1) =>
      eventually(() =>
        expect(seen.statuses.filter((status) => status === "open").length).toBeGreaterThanOrEqual(times),
      ),
  });
}

/** A bare server, for what no correct sidecar does. */
export async function serve(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}/?session=secret`;
}

export function reply(response, status, envelope) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(envelope));
}

/** A mock that lasts for one test, and a client of it. */
export async function mockAndClient(mockOptions = {}, clientOptions = {}) {
  const mock = await startMock(mockOptions);
  onTestFinished(() => mock.close());
  const target = mockOptions.cwd ? { discovery: mockOptions.cwd } : { url: mock.url };
  return { mock, client: createClient({ ...target, ...QUICK, ...clientOptions }) };
}

/** The paths of the streams that the mock is serving now. */
export const openStreams = (mock) =>
  mock
    .journal({ state: "streaming" })
    .map(({ path }) => path)
    .sort();
