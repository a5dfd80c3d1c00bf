/** A command line for a POSIX shell in which every word arrives as given. */
export function shellCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** How a repeat command begins when the caller does not say. */
export const DEFAULT_COMMAND: readonly string[] = ["npx", "ucl-conformance"];

/** JSON for another process. In ASCII, it reads the same under any locale. */
export function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
