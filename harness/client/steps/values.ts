/** Text that goes wrong when it is decoded, split, trimmed or unescaped carelessly. */
export const AWKWARD_TEXTS = [
  "né 日本語 😀 e\u0301",
  "one\u2028two\u2029three\u0085four",
  "\ufeff\ufffd\u00a0",
  "data: {} event: x id: 7 : not a comment",
  "  two\r\n\r\nlines\n\nand a\ttab  ",
  'quotes " and \\n and \\u0041 and \\',
  "\u0000\u001b[0m\u007f",
  "<b>&amp;</b> %s %20 + $1",
  "",
];

/** Values that get lost when they are tested for truth, or held in a type that is too narrow. */
export const AWKWARD_VALUES = {
  nothing: null,
  no: false,
  zero: 0,
  emptyText: "",
  emptyList: [],
  emptyObject: {},
  numbers: [-1, 0.1, 2 ** 31, 2 ** 53 - 1],
  numberLike: "007",
  dateLike: "2026-01-01T00:00:00.000+01:00",
  snake_case: { camelCase: [[null, { "": "an empty key", "a.b": 1 }]] },
};

/** Text of about that many bytes, in which a lost, moved or split piece shows. */
export function textOf(bytes: number): string {
  const piece = (index: number) => `${String(index).padStart(6, "0")} né 日本語 😀 ${"x".repeat(200)}`;
  const count = Math.floor(bytes / Buffer.byteLength(piece(0)));
  return Array.from({ length: count }, (_, index) => piece(index)).join("");
}
