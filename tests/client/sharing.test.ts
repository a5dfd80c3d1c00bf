import { describe, expect, it } from "vitest";
import { eventually, follow, mockAndClient, openStreams } from "./support.ts";

it("gives all followers of a route one stream, and a late one what came before", async () => {
  const { mock, client } = await mockAndClient();
  const stop = new AbortController();
  const first = [client.followEvents, client.followConversation].map((method) =>
    follow(method, { signal: stop.signal }),
  );
  mock.pushEvent("note", 1);
  await eventually(() => expect(first[0].notes()).toEqual([1]));
  await first[1].opened();

  const [events, state, chat] = [client.followEvents, client.followState, client.followConversation].map((method) =>
    follow(method),
  );
  await state.opened();
  expect(chat.latest).toEqual(first[1].latest);
  stop.abort();
  mock.pushEvent("note", 2);
  await eventually(() => expect(events.notes()).toEqual([1, 2]));
  expect(first[0].notes()).toEqual([1]);
  expect(mock.journal({ path: "*/events" })).toHaveLength(2);
});

it("ends only the follower whose handler throws", async () => {
  const { mock, client } = await mockAndClient();
  const good = follow(client.followEvents);
  const bad = client.followEvents({ onEvent: () => JSON.parse("{") });
  mock.pushEvent("note", 1);
  await expect(bad).rejects.toThrow(SyntaxError);
  mock.pushEvent("note", 2);
  await eventually(() => expect(good.notes()).toEqual([1, 2]));
});

it("reads a sidecar's own route from its start for a late follower, on a new connection only if it must", async () => {
  const { mock, client } = await mockAndClient({ scenario: "empty" });
  const route = (options) => client.follow("/conversation/events", options);
  const emit = () => mock.emit({ kind: "result", result: { subtype: "success" } });
  const first = follow(route);
  emit();
  await eventually(() => expect(first.events).toHaveLength(1));
  const second = follow(route);
  await eventually(() => expect(second.events).toEqual(first.events));
  expect(mock.journal({ path: "/conversation/events" })).toHaveLength(1);

  for (const count of [300, 1]) {
    const total = first.events.length + count;
    Array.from({ length: count }, emit);
    await eventually(() => expect(first.events).toHaveLength(total));
  }
  const third = follow(route);
  await eventually(() => expect(third.events).toHaveLength(302));
  await eventually(() => expect(openStreams(mock)).toEqual(["/conversation/events"]));
});

describe("onProgress", () => {
  const steps = async (client, count, options) => {
    const seen = [];
    const onProgress = ({ details }) => seen.push(details.step);
    await client.invoke("conformance-progress", { steps: count, intervalMs: 0 }, { onProgress, ...options });
    return seen;
  };

  it("gets every report of its own call before the result, and leaves no stream open", async () => {
    const { mock, client } = await mockAndClient();
    expect(await Promise.all([steps(client, 3), steps(client, 2)])).toEqual([
      [1, 2, 3],
      [1, 2],
    ]);
    await eventually(() => expect(openStreams(mock)).toEqual([]));
  });

  it("gets the last report from pi, which sends it after the reply", async () => {
    const { client } = await mockAndClient({ like: "pi" });
    expect((await steps(client, 3)).at(-1)).toBe(3);
  });

  it("gets none of an earlier call with the same id", async () => {
    const { client } = await mockAndClient();
    await steps(client, 3, { invokeId: "same" });
    expect(await steps(client, 1, { invokeId: "same" })).toEqual([1]);
  });

  it("does not keep the call from running when the stream fails", async () => {
    const { client } = await mockAndClient({ scenario: { faults: { errors: [{ route: "/events" }] } } });
    expect(await steps(client, 2)).toEqual([]);
  });
});
