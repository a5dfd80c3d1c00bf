/** A command line for a POSIX shell in which every word arrives as given. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** How a repeat command begins when the caller does not say. */
export const DEFAULT_COMMAND: readonly string[] = ["npx", "ucl-conformance"];
