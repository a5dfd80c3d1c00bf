import { test, vi } from "vitest";
import { checkClient } from "../../harness/index.ts";
import { PERMITTED_CLIENTS, SLOW_CLIENTS } from "../subjects/permitted-clients/index.ts";

vi.setConfig({ maxConcurrency: 10, testTimeout: 300_000 });

async function problemsOf(client, options) {
  const { checks } = await checkClient(client, { seed: 1, ...options });
  const isExcused = ({ status, message }) =>
    status === "not-run" && /^It (needs a|is for pages)|holds no stream/.test(message);
  return checks.filter((check) => check.status !== "pass" && !isExcused(check));
}

test.concurrent.for(Object.entries(PERMITTED_CLIENTS))("a client that %s conforms", async ([, client], { expect }) => {
  expect(await problemsOf(client)).toEqual([]);
});

// UCL_SLOW_TESTS=1 runs every check on them.
const only = process.env.UCL_SLOW_TESTS ? undefined : ["reconnect.ended", "sync.overtaking"];

test.concurrent.for(Object.entries(SLOW_CLIENTS))("a client that %s conforms", async ([, client], { expect }) => {
  expect(await problemsOf(client, { only })).toEqual([]);
});
