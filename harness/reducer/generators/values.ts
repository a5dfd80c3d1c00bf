import fc, { type Arbitrary } from "fast-check";

/** Small sets of ids, so that ids repeat. Each set after the first two trips one way of keying by id. */
export const ID_FAMILIES: readonly (readonly string[])[] = [
  ["a", "b"],
  ["a", "b", "c", "d", "e", "f", "g"],
  ["a", "__proto__", "constructor", "toString", "hasOwnProperty", "length", ""],
  ["0", "1", "01", "1.0", "2", "10", "-1"],
  ["a", "A", "a ", "ab", "a:1", "\u00e9", "e\u0301"],
  ["undefined", "null", "snapshot", "result", "a.b", `${"x".repeat(70)}1`, `${"x".repeat(70)}2`],
];

export const id: Arbitrary<string> = fc.constantFrom(...ID_FAMILIES.flat());

/** Seqs that tie, and that go wrong when tested for truth, compared as text, rounded or held in 32 bits. */
export const seq: Arbitrary<number> = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(1, 0, 2, 3, -1) },
  { weight: 2, arbitrary: fc.constantFrom(9, 10, 11, 20, 100, -2, -10) },
  { weight: 2, arbitrary: fc.constantFrom(2.001, 2.002, 2.0001, 2.0000000001, 0.5, -0.5) },
  { weight: 1, arbitrary: fc.constantFrom(2 ** 31, 2 ** 32 + 1, 2 ** 53 - 1, 2 ** 53 - 2, -(2 ** 40)) },
);

export const text: Arbitrary<string> = fc.constantFrom("x", "y", "xy", "", " ", " Two\r\n\tlines\n", '<b>"\\', "né 😀");

export const timestamp: Arbitrary<string> = fc.constantFrom(
  "2026-01-01T00:00:00.000Z",
  "2026-01-02T00:00:00.000Z",
  "2025-12-31T23:00:00+01:00",
);

export const count: Arbitrary<number> = fc.constantFrom(0, 1, 2, 1500);

export const cost: Arbitrary<number> = fc.constantFrom(0, 0.25, 0.0123456);

export const jsonObject: Arbitrary<Record<string, unknown>> = fc
  .constantFrom("{}", '{"path":"a"}', '{"to":null,"all":[2,1,2]}', '{"id":"a","deep":{"seq":0,"on":false}}')
  .map((json) => JSON.parse(json));

export const json: Arbitrary<unknown> = fc.oneof(jsonObject, text, fc.constantFrom(null, 0, false, 1.5));

export function few<T>(item: Arbitrary<T>): Arbitrary<T[]> {
  return fc.array(item, { maxLength: 2 });
}

type Fields<T> = { [Key in keyof T]: Arbitrary<T[Key]> };

/** Plain objects with all of the first fields and any of the second. */
export function object<Always, Sometimes = unknown>(
  always: Fields<Always>,
  sometimes?: Fields<Sometimes>,
): Arbitrary<Always & Partial<Sometimes>> {
  const keys = Object.keys({ ...always, ...sometimes });
  const optional = Object.values<Arbitrary<unknown>>(sometimes ?? {}).map((field) =>
    fc.option(field, { freq: 2, nil: undefined }),
  );
  return fc.tuple(...Object.values<Arbitrary<unknown>>(always), ...optional).map((values) => {
    const fields: Record<string, unknown> = {};
    for (const [index, key] of keys.entries()) if (values[index] !== undefined) fields[key] = values[index];
    return fields as Always & Partial<Sometimes>;
  });
}
