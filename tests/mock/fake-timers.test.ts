import { afterEach, describe, expect, test, vi } from "vitest";
import { BOTH_MOCKS, outcomeOf } from "./both-mocks.ts";

afterEach(() => vi.useRealTimers());

describe.for(BOTH_MOCKS)("%s, under fake timers", ([, start]) => {
  test("the mock advances, streams, times out, restarts, crashes and closes", async () => {
    vi.useFakeTimers();
    const scenario = { tools: { slow: { delayMs: 1000, text: "ok" } }, faults: { latencyMs: 1 } };
    const { mock, client } = await start({ scenario, clock: "manual", like: "pi" });
    const stop = new AbortController();
    const following = client.followEvents({ signal: stop.signal, onEvent: () => stop.abort() });
    const calling = outcomeOf(client.invoke("slow"));
    await mock.waitForCall("slow");
    await mock.advance(1000);
    expect(await calling).toBe("ok");
    await following;
    await expect(mock.waitForCall("never", {}, 1)).rejects.toThrow("within 1 ms");
    for (const crash of [false, true]) await mock.restart({ crash });
    expect(mock.status().restarts).toBe(2);
    await mock.close();
  });

  test("with shouldAdvanceTime, the client's own timers run too", async () => {
    vi.useFakeTimers({ shouldAdvanceTime: true });
    const { client } = await start({ scenario: { tools: { slow: { progress: [1], hold: "here" } } } });
    const report = await new Promise((onProgress) => outcomeOf(client.invoke("slow", {}, { onProgress })));
    expect(report).toBe(1);
  });

  test("the fake timers do not move the mock's delays, and the real ones do", async () => {
    vi.useFakeTimers();
    const { mock, client } = await start({
      scenario: { tools: { slow: { delayMs: 600_000 }, quick: { delayMs: 1 } } },
    });
    outcomeOf(client.invoke("slow"));
    await mock.waitForCall("slow");
    await vi.advanceTimersByTimeAsync(600_000);
    await client.invoke("quick");
    expect(mock.calls().map(({ ending }) => ending)).toEqual([undefined, "result"]);
  });
});
