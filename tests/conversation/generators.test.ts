import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldChanges } from "../../harness/reducer/generators/field-changes.ts";
import { emitLog, eventLog, longLog, turnLog } from "../../harness/reducer/generators/index.ts";
import { simplerLogs } from "../../harness/reducer/shrink.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import schema from "../../specs/schemas/adapter-emit.json" with { type: "json" };

const problemsOf = validatorFor(schema);
const logs = fc.sample(fc.oneof(emitLog, eventLog, turnLog), { seed: 1, numRuns: 2000 });

function eachEntry(value, visit) {
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) {
    visit(key, inner);
    eachEntry(inner, visit);
  }
}

test("every generated event is valid, and survives JSON", () => {
  const events = [...logs.flat(), ...longLog(100, 1)];
  expect(events.flatMap((event) => problemsOf(event))).toEqual([]);
  expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
});

test.each(["turn", "notice", "snapshot", "result"])("so is each change to a field of a %s", (kind) => {
  const changes = fieldChanges(kind);
  expect(changes.length).toBeGreaterThan(30);
  expect(changes.flat().flatMap((event) => problemsOf(event))).toEqual([]);
  expect(JSON.parse(JSON.stringify(changes))).toStrictEqual(changes);
  for (const [before, after] of changes) {
    expect(after).not.toEqual(before);
    expect(after[kind].id).toBe(before[kind].id);
  }
});

test("so is every event that shrinking makes", () => {
  const shrunk = logs.slice(0, 100).flatMap((log) => [...simplerLogs(log)].flat());
  expect(shrunk.length).toBeGreaterThan(1000);
  expect(shrunk.flatMap((event) => problemsOf(event))).toEqual([]);
});

test("every field and every constant of the contract is generated", () => {
  const generated = new Set();
  eachEntry(logs, (key, value) => generated.add(key).add(`${key}=${typeof value === "string" && value}`));
  const declared = [];
  eachEntry(schema, (key, properties) => {
    if (key !== "properties") return;
    for (const [field, { const: only, enum: values = only ? [only] : [], examples = [] }] of Object.entries(
      properties,
    )) {
      declared.push(field, ...[...values, ...examples].map((value) => `${field}=${value}`));
    }
  });
  expect(declared).toContain("kind=files-persisted");
  expect(declared.filter((entry) => !generated.has(entry))).toEqual([]);
});

const pairs = (turns) => turns.flatMap((a, index) => turns.slice(index + 1).map((b) => [a, b]));
const somePair = (matches) => (turns) => pairs(turns).some(([a, b]) => matches(a, b));
const someTurn = (matches) => (turns) => turns.some(matches);

test.each([
  ["a tie", somePair((a, b) => a.id !== b.id && a.seq !== undefined && a.seq === b.seq)],
  ["an upsert that changes seq", somePair((a, b) => a.id === b.id && a.seq !== b.seq)],
  ["an upsert that drops a field", somePair((a, b) => a.id === b.id && Object.keys(a).some((key) => !(key in b)))],
  ["turns with and without a seq", somePair((a, b) => "seq" in a !== "seq" in b)],
  ["seq 0", someTurn(({ seq }) => seq === 0)],
  ["a negative seq", someTurn(({ seq }) => seq < 0)],
  ["a fractional seq", someTurn(({ seq }) => seq % 1 > 0)],
  ["a seq of two digits", someTurn(({ seq }) => seq > 9 && seq < 100)],
  ["the id __proto__", someTurn(({ id }) => id === "__proto__")],
  ["a subagent in a subagent", someTurn((turn) => /"transcript":\[\{.*"transcript"/.test(JSON.stringify(turn)))],
])("more than one log in 50 has %s", (_, has) => {
  const matching = logs.filter((log) => has(log.flatMap(({ turn }) => turn ?? [])));
  expect(matching.length / logs.length).toBeGreaterThan(1 / 50);
});
