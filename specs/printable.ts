// Controls, and the marks that reorder text or break a line without showing.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Spells out whatever a terminal or an XML parser would act on, so that foreign text stays text on one line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) =>
    mark === "\n" ? "\\n" : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
