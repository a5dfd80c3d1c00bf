import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SseParser } from "../../harness/sidecar/http/sse-parser.ts";

const text = fc.string({ unit: fc.constantFrom("a", "7", " ", ":", "é", "🙂", "\u2028", "\uFEFF"), maxLength: 6 });
const field = fc.constantFrom("data", "data", "data", "event", "id", "retry", "", "Data", "other");
const line = fc.oneof(
  { weight: 6, arbitrary: fc.tuple(field, fc.constantFrom(":", ": "), text).map((pieces) => pieces.join("")) },
  { weight: 1, arbitrary: field },
  { weight: 3, arbitrary: fc.constant("") },
);
const lines = fc.array(fc.tuple(line, fc.constantFrom("\n", "\r\n", "\r")), { maxLength: 40, size: "max" });
// It closes with a comment, because eventsource-parser holds a last CR back until it knows that no LF follows.
const stream = fc.tuple(fc.constantFrom("", "\uFEFF"), lines).map(([bom, all]) => `${bom}${all.flat().join("")}:\n`);

function ours(bytes, cuts) {
  const events = [];
  const parser = new SseParser(({ name, id, data }) => events.push({ event: name, id, data }));
  const decoder = new TextDecoder();
  const offsets = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (const [index, to] of offsets.slice(1).entries()) {
    parser.feed(decoder.decode(bytes.subarray(offsets[index], to), { stream: true }));
  }
  return events;
}

test("any legal stream, cut anywhere, gives the events that eventsource-parser gives", () => {
  let compared = 0;
  const property = fc.property(stream, fc.array(fc.nat(), { maxLength: 60, size: "max" }), (source, cuts) => {
    const bytes = new TextEncoder().encode(source);
    const expected = [];
    createParser({ onEvent: (event) => expected.push(event) }).feed(new TextDecoder().decode(bytes));
    compared += expected.length;
    expect(ours(bytes, cuts)).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(compared).toBeGreaterThan(2000);
});

test("an event ended by CR is dispatched without waiting for more", () => {
  expect(ours(Buffer.from("id:1\rdata:x\r\r"), [])).toEqual([{ id: "1", data: "x" }]);
});
