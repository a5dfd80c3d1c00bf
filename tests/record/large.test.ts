import { statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readScenarioText } from "../../mock-server/node/scenario-file.ts";
import { createAttribution } from "../../mock-server/record/attribution.ts";
import { createDraft } from "../../mock-server/record/draft.ts";
import { asYaml } from "../../mock-server/record/layout.ts";
import { editsBetween } from "../../mock-server/record/value-store.ts";
import { valuesOf } from "../../mock-server/scenario/values.ts";
import { recordMock, send, withoutIds } from "./helpers.ts";

test("100 updates to 1,000 todos are stored as what changed, and play in any order", async () => {
  const todos = Array.from({ length: 1000 }, (_, id) => ({
    id: `${id}`,
    subject: `{{args}} ${id}`,
    status: "pending",
  }));
  function handler({ step }: Record<string, unknown>, { peek, put }) {
    const [first, ...rest] = peek("todos");
    const tasks = [...rest.map((todo, at) => (at === step ? { ...todo, status: "completed" } : todo)), first];
    put({ todos: tasks });
    const text = tasks.map(({ subject, status }) => `${subject}: ${status}`).join("\n");
    return { content: [{ type: "text", text }], details: { tasks } };
  }
  const update = async (sidecar, step) =>
    JSON.stringify(
      withoutIds([
        await send(sidecar, "/tools/update", { args: { step }, invokeId: "i" }),
        await send(sidecar, "/state"),
      ]),
    );
  const { live, replay, out } = await recordMock(
    { scenario: { state: { todos }, tools: { update: { handler } } } },
    async (proxy) => {
      const seen = [];
      for (let step = 0; step < 100; step++) seen.push(await update(proxy, step));
      return seen;
    },
  );
  expect(statSync(out).size).toBeLessThan(10 * JSON.stringify(todos).length);
  for (const step of [0, 1, 99, 50, 51, 3]) expect((await update(replay, step)) === live[step], `${step}`).toBe(true);
  expect(replay.journal({ name: "todo.updated" }).length).toBe(6);
});

test("the edits between any two values make the second, and leave the first as it was", () => {
  const lines = ["a line that is long enough to be worth keeping\n", "🌍".repeat(150), "\n", "b"];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, 1, true),
      fc.string({ unit: fc.constantFrom(...lines) }),
      fc.array(fc.constantFrom(...lines, { a: lines })),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "0", "__proto__", "constructor"), tie("value"), { noNullPrototype: true }),
    ),
  }));
  const sorted = (value) =>
    JSON.stringify(value, (_, item) =>
      item && typeof item === "object" && !Array.isArray(item)
        ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
        : item,
    );
  const property = fc.property(value, value, (old, next) => {
    const before = sorted(old);
    const edits = JSON.parse(JSON.stringify(editsBetween(old, next)));
    expect(sorted(valuesOf([{ value: old }, { from: 0, edits }])(1))).toBe(sorted(next));
    expect(sorted(old)).toBe(before);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  [{ from: 1 }, "from must name an earlier value"],
  [{ from: 0, edits: [{ path: [5, "a"], value: 1 }] }, 'there is nothing at [5,"a"]'],
  [{ from: 0, edits: [{ path: [0], pieces: [] }] }, "pieces need a list or a text"],
  [{ from: 0, edits: [{ path: [], pieces: [{ keep: [0, 2] }, { keep: [0, 2] }] }] }, "keep more than there is"],
])("a value that cannot be made is named with its line: %j", (entry, message) => {
  const { findings } = readScenarioText(`values:\n  - value: [1, 2]\n  - ${JSON.stringify(entry)}\n`, "s.yaml");
  expect(findings).toMatchObject([{ line: 3, message: expect.stringContaining(message) }]);
});

function draftWithTool() {
  const draft = createDraft(asYaml, expect.unreachable);
  draft.setTool({ name: "t", description: "", parameters: {}, guiCallable: true, mutating: true, owner: "me" });
  return draft;
}
const call = (content) => ({ name: "t", args: {}, invokeId: "i", startedAt: 0, ending: { result: { content } } });

test("calls that end alike take no room, until a different one needs them written out", () => {
  const draft = draftWithTool();
  for (let count = 0; count < 5000; count++) draft.addCall(call("same".repeat(1000)), []);
  expect([draft.limit, draft.saved.calls]).toEqual([undefined, 5000]);
  draft.addCall(call("other"), []);
  expect([draft.limit, draft.saved.calls]).toEqual([expect.stringContaining("16 MiB"), 5000]);
  expect([...draft.text()].join("").length).toBeLessThan(5000);
});

test("a small file of very many values is a limit too, but commas in a text are no values", () => {
  const draft = draftWithTool();
  draft.addCall(call('\\",'.repeat(1_000_000)), []);
  expect(draft.limit).toBeUndefined();
  draft.addCall(call(Array(1_000_000).fill(0)), []);
  expect([draft.limit, draft.saved.calls]).toEqual([expect.stringContaining("1,000,000 values"), 1]);
});

test("events cannot pile up for ever behind a call that never ends", () => {
  const draft = draftWithTool();
  const attribution = createAttribution(draft);
  attribution.onCall({ name: "t", args: {}, invokeId: "i", startedAt: 0 });
  for (let at = 0; at <= 100_000; at++) attribution.onEffect({ at, events: [{ name: "tick" }] });
  attribution.settle(100_000);
  expect(draft.limit).toContain("100,000 events");
});
