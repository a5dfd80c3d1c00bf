const HIDDEN = "[token]";
const SHORTEST_PIECE = 6;

/** Tokens that are almost right, by what is wrong with them. */
export function nearMisses(token: string): [how: string, token: string][] {
  const changedAt = (at: number) => token.slice(0, at) + (token[at] === "0" ? "1" : "0") + token.slice(at + 1);
  const otherCase = token === token.toUpperCase() ? token.toLowerCase() : token.toUpperCase();
  return Object.entries({
    "without its last character": token.slice(0, -1),
    "without its first character": token.slice(1),
    "with a character after it": `${token}0`,
    "with a character before it": `0${token}`,
    "with its first character changed": changedAt(0),
    "with a middle character changed": changedAt(token.length >> 1),
    "with its last character changed": changedAt(token.length - 1),
    "in another letter case": otherCase,
  }).filter(([, miss]) => miss !== token && miss !== "");
}

export const fullyEscaped = (text: string) => Buffer.from(text).toString("hex").replace(/../g, "%$&");

/** Hides the tokens of a run in any text: whole or in pieces, in any letter case, plain or escaped. */
export class Secrets {
  private readonly pieces = new Set<string>();
  private readonly values = new Set<string>();
  /** Finds each place where a piece of a token begins. Its first group is that piece. */
  pattern: RegExp | undefined;

  add(token: string): void {
    const sent = [token, ...nearMisses(token).map(([, miss]) => miss)];
    const forms = sent.flatMap((text) => [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)]);
    for (const form of [...forms, fullyEscaped(token), encodeURIComponent(fullyEscaped(token))]) {
      const size = Math.min(form.length, SHORTEST_PIECE);
      for (let at = 0; at + size <= form.length; at++) {
        const piece = form.slice(at, at + size).replace(/[^\w]/g, "\\$&");
        // A very short token would match inside every other word.
        this.pieces.add(size < 4 ? `(?<![a-z\\d])${piece}(?![a-z\\d])` : piece);
      }
    }
    const longestFirst = [...this.pieces].sort((a, b) => b.length - a.length);
    this.pattern = new RegExp(`(?=(${longestFirst.join("|")}))`, "gi");
  }

  /** Hides the strings and numbers of a value wherever they stand whole. Short ones would match ordinary words. */
  addValuesOf(value: unknown): void {
    if (typeof value === "object" && value !== null) {
      for (const inner of Object.values(value)) this.addValuesOf(inner);
    } else if (value !== undefined && String(value).length >= SHORTEST_PIECE) {
      this.values.add(JSON.stringify(String(value)).slice(1, -1)).add(String(value));
    }
  }

  hide(foreign: string): string {
    const text = [...this.values].reduce((rest, value) => rest.replaceAll(value, "[hidden]"), foreign);
    if (!this.pattern) return text;
    let shown = "";
    let hiddenUntil = -1;
    for (const { index, 1: piece = "" } of text.matchAll(this.pattern)) {
      if (index > hiddenUntil) shown += text.slice(Math.max(hiddenUntil, 0), index) + HIDDEN;
      hiddenUntil = Math.max(hiddenUntil, index + piece.length);
    }
    return shown + text.slice(Math.max(hiddenUntil, 0));
  }
}
