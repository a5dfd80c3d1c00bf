// Every way in which one field of an event can change, read from the schema so that no field is forgotten.
// Random logs seldom change one given deep field, and a reducer that overlooks just that field would pass them.
import type { StreamEvent } from "../../../specs/conversation/index.ts";
import { resolved, type SchemaNode } from "../../../specs/schema-node.ts";
import root from "../../../specs/schemas/stream-event.json" with { type: "json" };
import { plainTurn } from "../plain.ts";

type Change = [before: unknown, after: unknown];

/** The plainest value that a place can hold, and its changes. `undefined` stands for an absent field. */
interface Place {
  plain: unknown;
  changes: Change[];
}

const ROOT = root as object as SchemaNode;

const everyPair = (values: unknown[]): Change[] =>
  values.flatMap((before) => values.filter((after) => after !== before).map((after): Change => [before, after]));
const bothWays = (...changes: Change[]): Change[] => changes.flatMap((change) => everyPair(change));
const placed = (changes: Change[], wrap: (value: unknown) => unknown): Change[] =>
  changes.map(([before, after]) => [wrap(before), wrap(after)]);
const oneOf = (values: unknown[]): Place => ({ plain: values[0], changes: everyPair(values) });

const LONG = "x".repeat(300);
const TEXT: Place = {
  plain: "x",
  changes: [...bothWays(["x", "xy"], ["x", ""]), [`${LONG}x`, `${LONG}X`], ["\u00e9\n", "e\u0301\r\n"]],
};
const TIME = oneOf(["2026-01-01T00:00:00.000Z", "2026-01-01T00:00:00.001Z"]);
const NUMBER: Place = { plain: 0, changes: bothWays([0, 1], [1, 2]) };
const OBJECT: Place = { plain: {}, changes: bothWays([{}, { a: 1 }], [{ a: 1 }, { a: 2 }], [{ a: 1 }, { b: 1 }]) };
/** With values that some languages hold equal. */
const ANY: Place = {
  plain: null,
  changes: [
    ...OBJECT.changes,
    ...bothWays(
      [null, 0],
      [1, true],
      [1, "1"],
      [[], {}],
      [
        [1, 2],
        [2, 1],
      ],
      ["x", "xy"],
    ),
  ],
};
/** The way down ends here. A reducer that reads nested turns reads them as it does the others. */
const NESTED_TURN = oneOf(["x", "xy"].map((text) => ({ ...plainTurn("b"), parts: [{ type: "text", text }] })));

function placeOf(schema: SchemaNode, field = ""): Place {
  const { $ref, type, oneOf: branches, properties, items } = schema;
  if (field === "id") return oneOf(["a"]);
  if (items) return listOf(field === "transcript" ? NESTED_TURN : placeOf(items));
  if ($ref) return placeOf(resolved(schema, ROOT));
  if (branches) return unionOf(branches.map((branch) => placeOf(branch)));
  if (properties) return recordOf(schema);
  if ("const" in schema) return oneOf([schema.const]);
  const values = schema.enum ?? schema.examples;
  if (Array.isArray(values)) return oneOf(values);
  if (type === "string") return /^(at|timestamp|updatedAt)$/.test(field) ? TIME : TEXT;
  if (type === "boolean") return oneOf([false, true]);
  return type === "number" ? NUMBER : type === "object" ? OBJECT : ANY;
}

function listOf({ plain, changes }: Place): Place {
  const [one, other] = changes[0] ?? [plain, plain];
  const lists = [[], [one], [other], [one, one], [one, other], [other, one]];
  return { plain: [], changes: [...everyPair(lists), ...placed(changes, (item) => [item])] };
}

function unionOf(branches: Place[]): Place {
  const { plain, changes } = oneOf(branches.map(({ plain }) => plain));
  return { plain, changes: [...changes, ...branches.flatMap(({ changes }) => changes)] };
}

function recordOf({ properties = {}, required: onTheWire = [] }: SchemaNode): Place {
  // The wire may lack a call's input, but the contract's type has it, and a typed reducer may count on that.
  const required = [...onTheWire, "input"];
  const fields = Object.entries(properties).map(([name, schema]) => ({ name, ...placeOf(schema, name) }));
  const plain = Object.fromEntries(
    fields.filter(({ name }) => required.includes(name)).map((field) => [field.name, field.plain]),
  );
  const changes = fields.flatMap(({ name, ...place }) => {
    const presence = required.includes(name) ? [] : bothWays([undefined, place.plain]);
    return placed([...place.changes, ...presence], (value) =>
      value === undefined ? plain : { ...plain, [name]: value },
    );
  });
  return { plain, changes };
}

/** Logs of two versions of one turn, notice, snapshot or result, which differ in one place. */
export function fieldChanges(kind: StreamEvent["kind"]): StreamEvent[][] {
  const event = ROOT.oneOf?.find(({ properties }) => properties?.kind?.const === kind) ?? {};
  return placeOf(event).changes as StreamEvent[][];
}
