import { show } from "../../runner/outcomes.ts";
import { safeCall } from "../steps/calls.ts";
import { caughtUp, distinctEvents, emit, expectDelivered, idOf, marker, resuming, subscribe } from "../steps/events.ts";
import { expectEqual, expectOk, expectThat } from "../steps/expect.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { type EventStream, named } from "../wire/event-stream.ts";
import type { Check } from "./check.ts";

const PROMPT_MS = 1000;

const AWKWARD_PAYLOADS = [
  { text: "line\nbreak\r\n\ndata: forged\n\nid: 1\u2028", nested: [{ deep: [1.5, null, true] }] },
  { text: "  é 你好 🙂 : " },
  // What a template, a format string or a filter for the request's own fields would change.
  { text: "$$ $& %s {{x}} \\n", token: "t", invokeId: "i", args: {}, id: 1, name: "n", data: "" },
  "just a string",
  0,
  false,
  null,
  [],
  { large: "你🙂".repeat(43_000) },
];

/** Uses a call's `tool.invoked`, because no later event follows it that could flush it out of a buffer. */
async function expectPrompt(s: Sidecar, stream: EventStream): Promise<void> {
  for (let attempt = 0; attempt < 3; attempt++) {
    const invokeId = unique("call");
    expectOk(await safeCall(s, { invokeId }));
    const isOwn = ({ data }: { data: string }) => data.includes(invokeId);
    if (await stream.watch(() => stream.events.findLast(isOwn)?.name === "tool.invoked", PROMPT_MS)) return;
  }
  expectThat(false, `Three times, the tool.invoked of a call had not arrived ${PROMPT_MS} ms after its reply.`, {
    shown: [stream],
  });
}

async function causeEvents(s: Sidecar): Promise<void> {
  const { live } = await subscribe(s);
  await caughtUp(s, live);
  await caughtUp(s, live);
}

/** Live events, whatever they are about. */
export const DELIVERY_CHECKS: Check[] = [
  {
    id: "events.format",
    needs: ["safe-call"],
    calls: 1,
    run: causeEvents,
    everyEvent({ name, id, number, problem }) {
      if (name === undefined) return "has no name";
      if (problem) return `has data that ${problem}`;
      if (id === undefined) return name === "server-close" ? undefined : "has no id";
      return number === undefined ? `has the id ${show(id)}, which is no integer` : undefined;
    },
  },
  {
    id: "events.ids-rise",
    needs: ["safe-call"],
    calls: 1,
    run: causeEvents,
    everyEvent({ number }, { events }) {
      const before = events.at(-1)?.number;
      const rises = number === undefined || before === undefined || number > before;
      return rises ? undefined : `has the id ${number}, after ${before}`;
    },
  },
  { id: "events.prompt", needs: ["safe-call"], alone: true, run: async (s) => expectPrompt(s, await s.stream()) },
  {
    id: "events.gzip",
    needs: ["safe-call"],
    alone: true,
    run: async (s) =>
      expectPrompt(s, await s.stream({ headers: { "accept-encoding": "gzip" }, note: "accepting gzip" })),
  },
  {
    id: "events.every-client",
    needs: ["safe-call"],
    calls: 1,
    async run(s) {
      const { live, start } = await subscribe(s);
      const others: EventStream[] = [];
      while (others.length < 11) others.push(await s.stream(resuming(start)));
      await caughtUp(s, live, ...others);
      for (const leaving of [live, ...others.splice(3, 3)]) leaving.close();
      const newcomer = await s.stream(resuming(start));
      // The sidecar may learn of those that left only when it next writes to them.
      await caughtUp(s, newcomer, ...others);
      await caughtUp(s, newcomer, ...others);
    },
  },
  {
    id: "events.same-ids",
    needs: ["safe-call"],
    calls: 1,
    async run(s) {
      const early = (await subscribe(s)).live;
      // From here, so that a sidecar which numbers events for each client gives this one other numbers.
      const late = (await subscribe(s, resuming(await caughtUp(s, early)))).live;
      const isMarker = await marker(s);
      const [first, second] = [await early.expect("An event", isMarker), await late.expect("An event", isMarker)];
      expectEqual("The id of one event for a second client", String(idOf(second)), String(idOf(first)), early, late);
    },
  },
  {
    id: "events.payload-intact",
    needs: ["emit"],
    calls: 1,
    async run(s) {
      const { live } = await subscribe(s);
      const burst = distinctEvents(AWKWARD_PAYLOADS.length, (index) => AWKWARD_PAYLOADS[index]);
      await emit(s, burst);
      await caughtUp(s, live);
      expectDelivered("the live stream", live, burst);
    },
  },
  {
    id: "events.last-of-name",
    needs: ["emit"],
    calls: 1,
    async run(s) {
      const { live } = await subscribe(s);
      const [one, other] = [unique("conformance.one"), unique("conformance.other")];
      await emit(
        s,
        [one, other, one, one, other, one].map((name, index) => ({ name, payload: { index } })),
      );
      await live.expect("The last event of one name", named(one, { index: 5 }));
      await live.expect("The last event of another name", named(other, { index: 4 }));
      const earlier = new Set(live.events);
      await emit(s, [{ name: one, payload: { index: 5 } }]);
      await live.expect("An event that repeats the one before", (event) => named(one)(event) && !earlier.has(event));
    },
  },
];
