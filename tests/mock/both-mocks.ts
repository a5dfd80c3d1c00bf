// The mock in Node and the built one for browsers, each with a client, so that one test can run on both.
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { createClient, createStore } from "../../client/index.ts";
import { ROOT } from "../support/cli.ts";
import { mockFor, patient } from "./support.ts";

async function inBrowser(options) {
  const { createMock } = await import(join(ROOT, "dist/mock-server/browser/index.js"));
  const mock = await createMock({ onWarning: expect.unreachable, ...options });
  onTestFinished(mock.close);
  return patient(mock);
}

const withClient = (start) => async (options) => {
  const mock = await start(options);
  const connect = () => createClient({ url: mock.url, fetch: mock.fetch, backoff: { minMs: 10, maxMs: 50 } });
  return { mock, connect, client: connect() };
};

export const BOTH_MOCKS = [
  ["in Node", withClient(mockFor)],
  ["in a browser", withClient(inBrowser)],
];

/** Gives the way to read a store's snapshot, for the rest of the test. */
export function watched(client) {
  const store = createStore(client);
  onTestFinished(store.subscribe(() => {}));
  return store.getSnapshot;
}

/** The text of a call's result, or the code of its failure. */
export const outcomeOf = (calling) =>
  calling.then(
    ({ content }) => content[0]?.text,
    ({ code }) => code,
  );
