import { expect, test } from "vitest";
import { checkSidecar } from "../../harness/index.ts";
import { argsCheck } from "../../mock-server/core/args-schema.ts";
import { startMock } from "../../mock-server/index.ts";
import { call, mockFor } from "./support.ts";

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019 = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema";
const [integer, string] = [{ type: "integer" }, { type: "string" }];

/** A name, the schema of the argument `x`, values that fit it, values that do not, and what else the root has. */
const CASES = [
  ["an escaped hyphen", { pattern: "^\\d{3}\\-\\d{4}$" }, ["555-1234"], ["5551234"]],
  ["a hyphen after a class", { pattern: "^[\\w-.]+$" }, ["a-b.c"], ["a b"]],
  ["a Unicode class beside an escaped hyphen", { pattern: "^\\p{L}+\\-.$" }, ["é-🎉"], ["p{L}-x"]],
  ["a lone brace", { pattern: "^{a}$" }, ["{a}"], ["a"]],
  ["lax pattern properties", { patternProperties: { "^x\\-": integer } }, [{ "x-a": 1 }], [{ "x-a": "1" }]],
  ["an exclusive bound of draft 4", { minimum: 0, exclusiveMinimum: true }, [1], [0], { $schema: DRAFT_4 }],
  ["the same, undeclared", { minimum: 0, exclusiveMinimum: false, maximum: 5, exclusiveMaximum: true }, [0], [5]],
  ["nullable with no type", { nullable: true, enum: [1, null] }, [1, null], [2]],
  ["nullable with a type", { nullable: true, type: "string" }, [null, "a"], [1]],
  ["nullable against its type", { nullable: false, type: ["null", "string"] }, [null], [1]],
  ["cents", { multipleOf: 0.01 }, [0.07, -19.99, 0, 1e21], [0.075, 1e-12]],
  ["tiny steps", { multipleOf: 2e-9 }, [4e-9, 1], [3e-9]],
  ["a closed tuple", { prefixItems: [integer], items: false }, [[1], []], [["1"], [1, 2]]],
  ["a closed tuple of draft 7", { items: [integer], additionalItems: false }, [[1]], [["1"], [1, 2]]],
  [
    "keywords that draft 7 does not know",
    { prefixItems: [string], items: integer },
    [[1]],
    [["1"]],
    { $schema: DRAFT_7 },
  ],
  ["unevaluated fields", { allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }, [{ a: 1 }], [{ b: 1 }]],
  ["dependencies", { dependencies: { a: ["b"] }, dependentRequired: { b: ["c"] } }, [{ c: 1 }], [{ a: 1 }, { b: 1 }]],
  ["an empty enum", { enum: [] }, [undefined], [1], { $schema: DRAFT_2020 }],
  [
    "fields named like Object's own",
    { properties: { constructor: string }, required: ["valueOf"] },
    [{ valueOf: 1 }],
    [{}],
  ],
  ["keywords that only Ajv knows", { $async: true, id: "x", discriminator: {}, format: "odd", ...string }, ["a"], [1]],
  [
    "data that looks like a schema",
    { const: { $ref: "#/no", nullable: true } },
    [{ $ref: "#/no", nullable: true }],
    [{}],
  ],
  [
    "one $id twice",
    {
      anyOf: [
        { $id: "a", ...string },
        { $id: "a", ...integer },
      ],
    },
    ["a", 1],
    [null],
  ],
  ["an id of draft 4", { $ref: "#n" }, [1], ["1"], { $schema: DRAFT_4, definitions: { n: { id: "#n", ...integer } } }],
  ["an anchor", { $ref: "#n" }, [1], ["1"], { $defs: { n: { $anchor: "n", ...integer } } }],
  [
    "a URL",
    { $ref: "n.json" },
    [1],
    ["1"],
    { $id: "https://example.com/a.json", $defs: { n: { $id: "n.json", ...integer } } },
  ],
  [
    "a pointer to the root from a part with an $id",
    { $id: "urn:part", items: { $ref: "#/$defs/a%20b~1c" } },
    [[1]],
    [["1"]],
    { $defs: { "a b/c": integer } },
  ],
  [
    "a pointer into OpenAPI's components",
    { $ref: "#/components/n" },
    [null],
    [1],
    { components: { n: { ...string, nullable: true } } },
  ],
  [
    "a pointer into a union",
    { oneOf: [integer, { type: "array", items: { $ref: "#/properties/x/oneOf/0" } }] },
    [1, [1]],
    [["1"]],
  ],
  ["keywords beside a reference", { $ref: "#/$defs/n", maximum: 1 }, [1], [2], { $defs: { n: integer } }],
  [
    "the same in draft 7",
    { $ref: "#/definitions/n", maximum: 1 },
    [2],
    ["1"],
    { $schema: DRAFT_7, definitions: { n: integer } },
  ],
  [
    "a recursive reference",
    { $recursiveRef: "#" },
    [{ x: {} }],
    [{ x: 1 }],
    { $schema: DRAFT_2019, $recursiveAnchor: true },
  ],
  [
    "a dynamic reference",
    { $dynamicRef: "#node" },
    [{ x: {} }],
    [{ x: 1 }],
    { $schema: DRAFT_2020, $dynamicAnchor: "node" },
  ],
].map(([name, x, good, bad, root]) => ({
  name,
  good,
  bad,
  parameters: { type: "object", properties: { x }, ...root },
}));

test.for(CASES)("arguments are validated under $name", ({ parameters, good, bad }) => {
  const fits = (x) => argsCheck(parameters)(JSON.parse(JSON.stringify({ x }))) === undefined;
  expect([...good, ...bad].filter(fits)).toEqual(good);
});

test("the gate passes each of those schemas, and the mock serves them as they were written", async () => {
  const tools = Object.fromEntries(CASES.map(({ name, parameters }) => [name, { parameters, text: "Done" }]));
  const written = structuredClone(tools);
  const mock = await mockFor({ scenario: { tools } });
  const { checks } = await checkSidecar({ target: mock.url, only: ["tools.parameters-*"] });
  expect(checks.filter(({ id }) => id.startsWith("tools.parameters-"))).toMatchObject([
    { status: "pass" },
    { status: "pass" },
  ]);
  expect(await call(mock, "cents", { x: 0.07 })).toMatchObject({ status: 200 });
  expect(await call(mock, "cents", { x: 0.075 })).toMatchObject({
    status: 400,
    error: "args.x must be a multiple of 0.01",
  });
  expect(tools).toEqual(written);
});

test.for([
  [{ type: "text" }, "type must be one of null, boolean, object"],
  [{ required: true }, "required must be of type array"],
  [{ properties: { a: { pattern: "(" } } }, "Invalid regular expression"],
  [{ $ref: "other.json" }, 'resolve the reference "other.json"'],
])("the mock will not start on %j, and says why", async ([parameters, cause]) => {
  await expect(startMock({ scenario: { tools: { odd: { parameters } } } })).rejects.toThrow(cause);
});
