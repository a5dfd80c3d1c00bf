import { problemsUnder, type SchemaName } from "../../../../specs/validator.ts";
import { show } from "../../../runner/outcomes.ts";
import { named, type SseEvent } from "../../http/event-stream.ts";
import type { Request } from "../../http/exchange.ts";
import { awkward, DEEP_VALUES } from "../../steps/awkward.ts";
import { call, hasFixtures } from "../../steps/calls.ts";
import { announcedCall, canEmit, distinctEvents, emit, expectDelivered, marker } from "../../steps/emit.ts";
import { caughtUp, EVENTS_ARRIVE, follow, fromNow, goLive, resuming, settle, subscribe } from "../../steps/events.ts";
import { describeProblems, expectEqual, relying } from "../../steps/expect.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { pastEvents } from "../../steps/replay.ts";
import { type Sidecar, unique } from "../../steps/sidecar.ts";
import { type Check, check, type EventRule } from "../check.ts";

const SCHEMAS = new Map<string, SchemaName>([
  ["tool.invoked", "tool-invoked"],
  ["tool.progress", "tool-progress"],
  ["state.changed", "state-changed"],
  ["server-close", "server-close"],
]);

const kindOf = ({ name = "" }: SseEvent) => (SCHEMAS.has(name) ? name : "other events");

/** Uses a call's `tool.invoked`, because no later event follows it that could flush it out of a buffer. */
async function expectInvokedPromptly(s: Sidecar, request: Partial<Request>): Promise<void> {
  const stream = await s.stream(request);
  const what = s.inConversation ? "the turn of a message" : "the tool.invoked of a call";
  const deliver = async () => timed(s, stream, await (s.inConversation ? marker(s) : announcedCall(s)));
  await expectPrompt(s, what, deliver).catch(async (error) => {
    // Where other events do come in time, it is this one that is missing.
    const isMarker = !s.inConversation && canEmit(s) && (await marker(s));
    const othersCome =
      isMarker && (await timed(s, stream, isMarker)).arrivedAt && !stream.events.some(named("tool.invoked"));
    throw relying([...(othersCome ? ["events.invoked-on-result"] : []), "events.format"], error);
  });
}

async function causeEvents(s: Sidecar): Promise<void> {
  const { live } = await subscribe(s);
  if (hasFixtures(s, "progress")) await call(s, "progress", { steps: 1, intervalMs: 0 });
  await caughtUp(s, live);
  await caughtUp(s, live);
}

const onEveryEvent = (id: string, everyEvent: EventRule) =>
  check(id, { needs: ["safe-call"], onlyMakesTraffic: true, everyEvent }, causeEvents);

/** Live events, whatever they are about. */
export const DELIVERY_CHECKS: Check[] = [
  onEveryEvent("events.format", {
    scope: kindOf,
    problem({ name, id, number, problem }) {
      if (name === undefined) return "has no name";
      if (problem) return `has data that ${problem}`;
      if (id === undefined) return name === "server-close" ? undefined : "has no id";
      return number === undefined ? `has the id ${show(id)}, which is no integer` : undefined;
    },
  }),
  onEveryEvent("events.shapes", {
    scope: kindOf,
    reliesOn: { "server-close": ["shutdown.server-close"] },
    problem({ name = "", payload }) {
      const schema = SCHEMAS.get(name);
      const problems = schema && payload !== undefined ? problemsUnder(schema, payload) : [];
      return problems.length > 0 ? `has data in which ${describeProblems(problems)}` : undefined;
    },
  }),
  onEveryEvent("events.ids-rise", {
    scope: (_, { isLive }) => (isLive ? "live events" : "a replay"),
    reliesOn: { "a replay": ["replay.after-cursor", "replay.seam"] },
    problem({ number }, { events }) {
      const before = events.at(-1)?.number;
      const rises = number === undefined || before === undefined || number > before;
      return rises ? undefined : `has the id ${number}, after ${before}`;
    },
  }),
  check("events.prompt", { needs: ["safe-call"], phase: "alone" }, (s) => expectInvokedPromptly(s, {})),
  check("events.gzip", { needs: ["safe-call"], phase: "alone" }, (s) =>
    expectInvokedPromptly(s, { headers: { "accept-encoding": "gzip" }, note: "accepting gzip" }),
  ),
  // Its streams do not resume, so another check's burst must not get them dropped.
  check("events.every-client", { needs: ["safe-call"], phase: "alone" }, async (s) => {
    const [live, others] = [await s.stream(fromNow(s)), [await s.stream({}, { light: true })]];
    while (others.length < (s.inConversation ? 11 : 23)) others.push(await s.stream(fromNow(s)));
    const start = await goLive(s, live, ...others);
    for (const leaving of [live, ...others.splice(3, 3)]) leaving.close();
    const newcomer = await s.stream(resuming(start));
    // The sidecar may learn of those that left only when it next writes to them.
    await caughtUp(s, newcomer, ...others);
    const [since, witness] = [others[0]?.events.length, others[0]?.events ?? []];
    await caughtUp(s, newcomer, ...others);
    if (s.inConversation) await settle(s, newcomer);
    // A preview has no id, so a filter for what a cursor has seen may take it for old.
    if (witness.slice(since).some(named("preview")))
      await newcomer.expect("A preview that another client got", named("preview"));
  }),
  check("events.same-ids", { needs: ["safe-call"] }, async (s) => {
    const early = await follow(s, {});
    // From here, so that a sidecar which numbers events for each client gives this one other numbers.
    const late = await follow(s, resuming((await pastEvents(s)).at(-1) ?? ""));
    const first = await goLive(s, early, late);
    const second = late.events.find(({ name, data }) => name === first.name && data === first.data);
    expectEqual("The id of one event for a second client", second?.id, first.id, early, late);
  }),
  check("events.payload-intact", { needs: ["emit"] }, async (s) => {
    const { live } = await subscribe(s);
    const { values, texts, names, long, manyItems } = awkward(s, "events");
    const payloads = [...values, ...texts, 0, false, null, [], manyItems(1100), { large: long(300_000) }];
    const burst = distinctEvents(payloads.length, (index) => payloads[index]);
    for (const [index, name] of names.entries())
      burst.push({ name: `${unique("conformance")}${name}`, payload: index });
    await emit(s, burst);
    await caughtUp(s, live);
    expectDelivered("the live stream", live, burst);
    for (const deep of DEEP_VALUES.map((value) => distinctEvents(1, () => value))) {
      if (!(await call(s, "emit", { events: deep })).succeeded) return;
      await caughtUp(s, live);
      expectDelivered("the live stream", live, deep);
    }
  }),
  check("events.last-of-name", { needs: ["emit"] }, async (s) => {
    const { live } = await subscribe(s);
    const [one, other] = [unique("conformance.one"), unique("conformance.other")];
    const burst = [one, other, one, one, other, one].map((name, index) => ({ name, payload: { index } }));
    await emit(s, burst);
    const evidence = { reliesOn: EVENTS_ARRIVE };
    await live.expect("The last event of one name", named(one, { index: 5 }), evidence);
    await live.expect("The last event of another name", named(other, { index: 4 }), evidence);
    const earlier = new Set(live.events);
    await emit(s, [{ name: one, payload: { index: 5 } }]);
    const isRepeat = (event: SseEvent) => named(one)(event) && !earlier.has(event);
    await live.expect("An event that repeats the one before", isRepeat, evidence);
  }),
];
