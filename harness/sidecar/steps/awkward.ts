// The one source of awkward values, for arguments, results, errors, ids, events, state and conversation text.

import fc from "fast-check";
import { problemsUnder, type SchemaName } from "../../../specs/validator.ts";
import { type Sidecar, seeded, unique } from "./sidecar.ts";

/** What formats, templates, escapes and trimming tend to get wrong. None is a control character. */
const PRINTABLE = [
  ...['"', "\\", "'", "\\n", "\\u0041", "/", "</script>", "&amp;", "%41+%zz", "%s %d %!", "$& $$ $1", "{{x}} {0}"],
  ...["{", "}", "{name} {9}", "%", "%(x)s", "\\1 \\&", "#{x}", "(", "[", "*"],
  ...[":", ": ", ",", ";", "#", "?", "=", "  ", "Mixed Case", "007", "null", "data: x", "é", "e\u0301", "İß", "你好"],
  ...["🙂", "👩‍👩‍👧", "\u{e0001}", "\u{10fffd}", "\u00a0", "\u00ad", "\u200b", "\u202e", "\ufeff", "\ufffd"],
];
/** Among them, all that some language's "split into lines" splits at. */
const CONTROLS = [
  ...["\0", "\u0001", "\u0007", "\b", "\t", "\n", "\v", "\f", "\r", "\r\n", "\u001b[0m", "\u001e", "\u007f", "\u0085"],
  ...["\u2028", "\u2029", "\n\ndata: forged\n\nid: 1\n"],
];
/** What a reader with a buffer of 4, 8 or 64 KiB cannot take in one go. */
const LONG_BYTES = [4200, 8300, 70_000];

/** Wherever a limit in bytes or in UTF-16 units cuts these, one of them is cut inside a character. */
export const CUT_ANYWHERE = ["", "x"].map((shift) => shift + "🙂".repeat(2500));
/** Texts that a loose comparison or conversion takes for something else. */
const SCALAR_TEXTS = ["0", "1e3", "false"];

/** Each piece once, so that no seed leaves one out. */
const everyOf = (pieces: string[]) =>
  fc.shuffledSubarray(pieces, { minLength: pieces.length }).map((shuffled) => shuffled.join(""));
const someOf = (pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 4 });

const anyText = someOf([...PRINTABLE, ...CONTROLS]);
const everyText = everyOf([...PRINTABLE, ...CONTROLS]);
/** Integers above 2^53 are not judged, and -0 does not outlive JSON. */
const NUMBERS = [0, -1, 0.1, 0.30000000000000004, 1e-7, -2.5e-300, 1e6, 2 ** 31, 1_700_000_000_123, 2 ** 53 - 1];
const SCALARS = [null, true, false, "", "5", "true", "2026-01-01T00:00:00+01:00", ...NUMBERS];
/** A filter for the request's own fields, a change of case or a lookup in a plain object would change these. */
const KEYS = [
  "",
  "json_class",
  "$type",
  "$ref",
  "token",
  "invokeId",
  "args",
  "id",
  "name",
  "data",
  "ok",
  "a.b",
  "Key",
  "key",
  "toString",
  "10",
  "9",
];

/** They need all 17 digits, lie between two that a hasty parser mixes up, or are the smallest that there are. */
export const DOUBLES = [
  ...[5e-324, 2.2250738585072014e-308, 2 ** -1022 - 5e-324, 1 + 2 ** -52, 1 - 2 ** -53, 2 ** 52 - 0.5, -1 / 3],
  ...Array.from({ length: 60 }, (_, at) => Math.sqrt(at + 2.5) * 10 ** (at % 3 ? 9 - (at % 20) : -5 * at)),
];

/** One of each type, and those that some language takes for nothing. None can be the id of a call. */
const OF_EVERY_TYPE = [undefined, -7.25e200, null, ["none"], {}, [], true, false, "", " ", " \t\r\n"];

/** The values that a request's schema refuses for one of its fields. */
export function refusedValues(schema: SchemaName, field: string): unknown[] {
  return OF_EVERY_TYPE.filter((value) => problemsUnder(schema, { [field]: value }).length > 0);
}

const nested = (levels: number) => Array.from({ length: levels }).reduce((inner) => ({ inner }), "bottom");
/** Each is past what some library reads or writes. A sidecar may refuse one, but must not take it and then fail. */
export const DEEP_VALUES = [70, 110, 140].map(nested);

const anyValue = fc.letrec<{ value: unknown }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constantFrom(...SCALARS), anyText),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.array(fc.tuple(anyText, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).value;

const everyValue = everyText.map((text) => ({
  ...Object.fromEntries(KEYS.map((key, index) => [key, index])),
  [text]: text,
  // At the start and at the end, where some mean more than they do inside.
  edges: Object.fromEntries([...PRINTABLE, ...CONTROLS].map((piece) => [`${piece}key${piece}`, piece])),
  scalars: SCALARS,
  likeAList: { 0: "a", 1: "b" },
  empty: { none: null, list: [], object: {}, nested: [[], [{}]] },
  deep: Array.from({ length: 16 }).reduce((inner) => ({ inner: [inner] }), "bottom"),
}));

/** Values that the run's seed repeats. Each check names its `purpose`, so that checks get different ones. */
export function awkward(s: Sidecar, purpose: string) {
  const seed = seeded(s.run, purpose).readInt32BE();
  const sample = <T>(arbitrary: fc.Arbitrary<T>, numRuns = 1) => fc.sample(arbitrary, { seed, numRuns });
  const [text = ""] = sample(everyText);
  // A buffer's edge falls inside a character wherever it is, since 3 and 4 divide no power of two together.
  const long = (bytes: number) => text + "你🙂".repeat(Math.ceil(bytes / 7));
  return {
    /** One text with every awkward piece in it. */
    text,
    long,
    texts: [
      "",
      ` ${text}\n`,
      ...sample(anyText, 2),
      ...LONG_BYTES.map(long),
      ...CUT_ANYWHERE,
      ...SCALAR_TEXTS,
      "x".repeat(2 ** 16 + 1),
    ],
    /** New ids, with a space at each end. */
    ids: () => [text, ...sample(anyText), "x".repeat(1100)].map((id) => ` ${unique("call")}${id} `),
    /** What can stand in the `event` field of a stream. */
    names: [...sample(everyOf(PRINTABLE)), ...sample(someOf(PRINTABLE), 2), "x".repeat(300)].map((name) => `${name}.`),
    /** One object with every awkward piece in it, and a few values of any type. */
    values: [...sample(everyValue), ...sample(anyValue, 3)],
    manyItems: (count: number) => Array.from({ length: count }, (_, index) => ({ id: String(count - index) })),
  };
}
