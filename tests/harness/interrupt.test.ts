import { describe, expect, test, vi } from "vitest";
import { isFixture, never } from "../subjects/variant/changes.ts";
import { pause } from "../subjects/world.ts";
import { cli } from "../support/cli.ts";
import { variant } from "../support/sidecars.ts";

const waiting = { interval: 1, timeout: 60_000 };

/** Runs the state checks, on a sidecar that does `afterSetting` once each change is made. */
async function changingState(afterSetting) {
  const parts = {
    "invocation.runTool": (run) => async (call) => {
      const result = await run(call);
      if (isFixture(call, "setState")) await afterSetting();
      return result;
    },
  };
  const { url, state } = await variant({ parts });
  const snapshot = () => JSON.stringify(state.snapshot());
  const before = snapshot();
  const running = cli([url, "--only", "state.*", "--timeout", "600000"]);
  await vi.waitUntil(() => snapshot() !== before, waiting);
  return { running, before, snapshot };
}

describe.skipIf(process.platform === "win32")("Ctrl-C", () => {
  test("puts the state back", async () => {
    const { running, before, snapshot } = await changingState(() => pause(200));
    running.kill("SIGINT");
    expect((await running).exitCode).toBe(130);
    expect(snapshot()).toBe(before);
  });

  test("cancels the calls that are running", async () => {
    const { url, calls } = await variant({ parts: { "calls.onDisconnect": () => () => {} } });
    const running = cli([url, "--only", "timeout.none", "--slow"]);
    await vi.waitUntil(() => calls.inFlight().length === 2, waiting);
    running.kill("SIGINT");
    expect((await running).exitCode).toBe(130);
    expect(calls.inFlight()).toEqual([]);
  });

  test("does not wait for ever for a sidecar that hangs", async () => {
    const { running } = await changingState(never);
    running.kill("SIGINT");
    expect((await running).exitCode).toBe(130);
  });
});
