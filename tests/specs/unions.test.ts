import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { adapterEmit } from "../../harness/reducer/generators/index.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import emitSchema from "../../specs/schemas/adapter-emit.json" with { type: "json" };
import piEvents from "../../specs/schemas/pi-events.json" with { type: "json" };

const SEEDED = { seed: 14, numRuns: 300 };
const plainAjv = () => new Ajv({ strict: false });
const messages = (schema, value) => validatorFor(schema)(value).map(({ path, message }) => `${path} ${message}`);

function* placesIn(value) {
  if (typeof value !== "object" || value === null) return;
  for (const key of Object.keys(value)) {
    yield [value, key];
    yield* placesIn(value[key]);
  }
}

test("our validator and the published oneOf agree on an event with one field spoilt, which is one problem", () => {
  const [published, ours] = [plainAjv().compile(emitSchema), validatorFor(emitSchema)];
  const verdicts = new Set();
  const spoilt = fc.constantFrom(undefined, null, 7, "odd", true);
  fc.assert(
    fc.property(adapterEmit(), fc.nat(), spoilt, (emit, index, replacement) => {
      const copy = JSON.parse(JSON.stringify(emit));
      const places = [...placesIn(copy)];
      const [holder, key] = places[index % places.length];
      holder[key] = replacement;
      const value = JSON.parse(JSON.stringify(copy));
      verdicts.add(published(value));
      expect(ours(value)).toHaveLength(published(value) ? 0 : 1);
    }),
    SEEDED,
  );
  expect(verdicts).toEqual(new Set([true, false]));
});

test("a union in anyone's schema keeps its meaning, whether or not its branches exclude each other", () => {
  const tag = fc.constantFrom({ const: 1 }, { const: 2 }, { const: null }, { const: [] }, { type: "number" });
  const branch = fc.record(
    {
      type: fc.constantFrom("object", "object", "object", "null", "integer", "number", ["object", "null"]),
      properties: fc.record({ a: tag, b: tag }, { requiredKeys: ["a"] }),
      required: fc.subarray(["a", "b"]),
    },
    { requiredKeys: ["properties"] },
  );
  const fields = [undefined, 1, 2, 3, null, []];
  const values = [
    null,
    1,
    1.5,
    "x",
    [],
    ...fields.flatMap((a) => fields.map((b) => JSON.parse(JSON.stringify({ a, b })))),
  ];
  const ajv = plainAjv();
  fc.assert(
    fc.property(
      fc.constantFrom("oneOf", "anyOf"),
      fc.array(branch, { minLength: 1, maxLength: 3 }),
      (keyword, branches) => {
        const schema = { [keyword]: branches };
        const [plain, ours] = [ajv.compile(schema), validatorFor(schema)];
        expect(values.filter((value) => ours(value).length === 0)).toEqual(values.filter((value) => plain(value)));
      },
    ),
    SEEDED,
  );
});

test("a wrong field is one problem in a value that may be null, and in a union told apart by flags", () => {
  const report = { agent: "a", correlationId: "c", taskCorrelationId: "c", taskIndex: 0, dependencies: [] };
  expect(messages(piEvents, { "teammate.progress": { ...report, status: "running", progress: "half" } })).toEqual([
    '$["teammate.progress"].progress must be array',
  ]);
  expect(messages(piEvents, { "teammate.progress": { isSend: true, mode: "steer", message: "Stop" } })).toEqual([
    '$["teammate.progress"].to is missing',
  ]);
  expect(messages(piEvents, { "goal.changed": 5 })).toEqual(['$["goal.changed"] must be object or null']);
});

test("a failure on an enum lists its values", () => {
  expect(messages(emitSchema, { kind: "turns" })).toEqual([
    '$.kind must be one of "snapshot", "turn", "notice", "result", "preview"',
  ]);
  expect(messages(piEvents, { "plan.mode": { mode: 1, isPlanMode: false } })).toEqual([
    '$["plan.mode"].mode must be one of "acceptEdits", "bypassPermissions", "default", "dontAsk", "plan"',
  ]);
});
