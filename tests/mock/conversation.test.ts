import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { validatorFor } from "../../specs/compile-validator.ts";
import { applyEmit, applyEvents, emptyLiveState } from "../../specs/conversation/index.ts";
import emitSchema from "../../specs/schemas/adapter-emit.json" with { type: "json" };
import { listen, mockFor, saved, send } from "./support.ts";

const follow = (mock, headers) => listen(mock, "/conversation/events", headers);
const replying = (steps) => ({ conversation: { replies: [{ steps }] } });
const turn = (id, seq) => ({
  kind: "turn",
  turn: { id, seq, role: "user", origin: { kind: "user-input" }, parts: [] },
});

/** Sends a message, and lets the whole reply play. */
async function converse(options, text = "hello", results = 1) {
  const mock = await mockFor({ clock: "manual", ...options });
  const stream = await follow(mock);
  await send(mock, "/conversation/messages", { text });
  await mock.advance(600_000);
  await stream.next("result", results);
  const emits = stream.events.map(({ data }) => data);
  return { mock, stream, emits, live: emits.reduce(applyEmit, emptyLiveState()) };
}

function valuesOf(key, value) {
  if (typeof value !== "object" || value === null) return [];
  return [...(key in value ? [value[key]] : []), ...Object.values(value).flatMap((inner) => valuesOf(key, inner))];
}

test("a reply is previewed word by word, and previews are neither numbered nor replayed", async () => {
  const { mock, stream, live } = await converse({ scenario: replying([{ text: "you said {{text}}" }]) });
  expect(stream.named("preview").map(({ preview }) => preview.blocks[0].text)).toEqual([
    "you ",
    "you said ",
    "you said hello",
  ]);
  expect(live.view.turns.map(({ role, parts }) => [role, parts[0].text])).toEqual([
    ["user", "hello"],
    ["assistant", "you said hello"],
  ]);
  const stored = stream.events.filter(({ name }) => name !== "preview");
  expect(stream.events.filter(({ id }) => id)).toEqual(stored);
  expect((await send(mock, "/conversation")).result).toEqual(stored.map(({ data }) => data));
  const resumed = await follow(mock, { "last-event-id": stored[1].id });
  await resumed.next("result");
  expect(resumed.events).toEqual(stored.slice(2));
});

test("the showcase holds every part, origin, notice and state, all valid, and leaves nothing open", async () => {
  const { emits, live } = await converse({ scenario: "showcase" });
  expect(emits.flatMap(validatorFor(emitSchema))).toEqual([]);
  const { Part, TurnOrigin, SystemNotice, ToolState, ToolCaller, SubagentStatus } = emitSchema.definitions;
  const shown = ["type", "kind", "state", "caller", "status"].flatMap((key) => valuesOf(key, emits));
  const tags = [Part, TurnOrigin, SystemNotice, emitSchema].flatMap(({ oneOf }) =>
    oneOf.map(({ properties }) => (properties.type ?? properties.kind).const),
  );
  const wanted = [...tags, ...[ToolState, ToolCaller, SubagentStatus].flatMap((choice) => choice.enum)];
  expect(wanted.filter((value) => !shown.includes(value))).toEqual([]);
  expect(new Set(valuesOf("state", live.view.turns))).toEqual(new Set(["success", "error", "approval-denied"]));
  expect(emits.slice(0, -1).reduce(applyEmit, emptyLiveState()).previews).toEqual([]);
});

test("the message chooses the reply, and a function can write it", async () => {
  const replies = [
    { when: "never", steps: [] },
    { when: "SHOUT", steps: (text) => [{ text: text.toUpperCase() }] },
  ];
  const { live } = await converse({ scenario: { conversation: { replies } } }, "please shout");
  expect(live.view.turns.at(-1).parts[0].text).toBe("PLEASE SHOUT");
});

test("a tool card waits for its approval, and a second message for the first reply", async () => {
  const mock = await mockFor({
    scenario: { conversation: { tokenMs: 0, replies: [{ steps: [{ tool: { name: "bash", approval: "ask" } }] }] } },
  });
  const stream = await follow(mock);
  for (const text of ["one", "two"]) await send(mock, "/conversation/messages", { text });
  for (const allow of [true, false]) mock.decide((await mock.nextApproval()).id, { allow });
  await stream.next("result", 2);
  expect(valuesOf("state", stream.named("turn")).join(" ")).toBe(
    "pending approval-pending running success pending approval-pending approval-denied",
  );
});

test("a reply that throws ends its run as an error, and a message with no text is refused", async () => {
  const { mock, live } = await converse({ scenario: replying(() => Promise.reject(new Error("boom"))) });
  expect([live.view.result.subtype, mock.warnings]).toEqual(["error_during_execution", ["a reply failed: boom"]]);
  expect((await send(mock, "/conversation/messages", { text: 5 })).code).toBe("bad_request");
});

test("a reset stops a reply in the middle", async () => {
  const mock = await mockFor({ scenario: replying([{ text: "a b c" }]), clock: "manual" });
  await send(mock, "/conversation/messages", { text: "hello" });
  await mock.reset();
  await mock.advance(10_000);
  expect([(await send(mock, "/conversation")).result, mock.warnings]).toEqual([[], []]);
});

describe("a saved stream", () => {
  const preview = { messageId: "m", parentToolUseId: null, blocks: [] };
  const events = [turn("a", 1), { kind: "preview", preview }, { kind: "result", result: { subtype: "success" } }];
  const lines = (frames) => frames.map((frame) => JSON.stringify(frame)).join("\r\n");
  const socket = [{ type: "status" }, events[0], { type: "preview", ...preview }, events[2], { kind: "stopped" }];

  test.each([
    ["JSON Lines", `\uFEFF${lines(events)}\r\n\r\n`],
    ["a JSON array", JSON.stringify(events, null, 2)],
    ["an envelope", JSON.stringify({ ok: true, result: events })],
    [
      "an SSE capture",
      `: hi\n\n${events.map((event) => `event: ${event.kind}\ndata: ${JSON.stringify(event)}`).join("\n\n")}`,
    ],
    [
      "socket frames",
      lines([...socket.map((frame) => ({ ...frame, sessionId: "1" })), { ...turn("z", 1), sessionId: "2" }]),
    ],
  ])("plays from %s", async (_, text) => {
    const scenario = saved(
      "s.yaml",
      "timeline: [{ say: [{ play: saved stream }] }]",
      dirname(saved("saved stream", text)),
    );
    const mock = await mockFor({ scenario });
    await mock.waitFor({ name: "result" }, 30_000);
    expect((await send(mock, "/conversation")).result).toEqual([events[0], events[2]]);
  });

  test("with a bad line is refused, by that line", async () => {
    const play = saved("bad.jsonl", lines([turn("a", 1), turn("b", null)]));
    await expect(mockFor({ scenario: replying([{ play }]) })).rejects.toThrow(
      "bad event in line 2: $.turn.seq must be number",
    );
  });
});

test("duplicate and late turns change the stream, and not what it folds to", async () => {
  const play = (faults) => converse({ scenario: { extends: "showcase", faults }, seed: 1 });
  const [plain, doubled, late] = [
    await play({}),
    await play({ duplicateTurns: true }),
    await play({ lateTurns: true }),
  ];
  const seqs = ({ stream }) => stream.named("turn").map((event) => event.turn.seq);
  expect(seqs(doubled)).toEqual(seqs(plain).flatMap((seq) => [seq, seq]));
  expect(seqs(late).slice(0, 4)).toEqual([2, 1, 4, 3]);
  for (const { mock } of [doubled, late]) {
    expect(applyEvents((await send(mock, "/conversation")).result)).toEqual(plain.live.view);
  }
});

test("a mistake in the steps that a function makes is named, and ends the run", async () => {
  const { mock, live } = await converse({ scenario: replying(() => [{ txt: "hello" }]) });
  expect(live.view.result.subtype).toBe("error_during_execution");
  expect(mock.warnings).toEqual([expect.stringContaining("$.conversation.replies[0].steps[0].txt is not a known")]);
});

test("a run that waited for another starts with a snapshot", async () => {
  const mock = await mockFor({ clock: "manual", scenario: replying([{ text: "one two" }]) });
  const stream = await follow(mock);
  for (const text of ["first", "second"]) await send(mock, "/conversation/messages", { text });
  await mock.advance(600_000);
  await stream.next("result", 2);
  expect(
    stream
      .names()
      .filter((name) => name !== "preview")
      .join(" "),
  ).toBe("snapshot turn turn turn result snapshot turn result");
});

test("a wrong event is refused by its field", async () => {
  const mock = await mockFor();
  expect(() => mock.emit({ kind: "turn", turn: { ...turn("a").turn, seq: "1" } })).toThrow("emit.turn.seq must be");
});
