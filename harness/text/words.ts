// Controls, and the marks that reorder text or break a line without showing.
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Spells out whatever a terminal or an XML parser would act on, so that foreign text stays text on one line. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (mark) =>
    mark === "\n" ? "\\n" : `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** A command line for a POSIX shell in which every word arrives as given. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** How a repeat command begins when the caller does not say. */
export const DEFAULT_COMMAND: readonly string[] = ["npx", "ucl-conformance"];
