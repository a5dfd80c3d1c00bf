// Hides tokens in what the journal shows.

export const HIDDEN = "[token]";
/** A shorter token, such as `dev`, would also be found inside ordinary words, and in data that only looks like it. */
const DISTINCT_LENGTH = 8;

const WORD_START = String.raw`(?<=^|[^\w.-]|%[\dA-Fa-f]{2})`;
const WORD_END = String.raw`(?![\w-]|\.\w)`;
const CREDENTIAL = String.raw`(?<=(?:[Tt]oken|[Ss]ession)(?:\\?"\s{0,9}:\s{0,9}\\?"|=)|[Bb]earer )`;

export type Mask = ReturnType<typeof maskFor>;

export function maskFor(tokens: string[]) {
  const spellings = tokens.flatMap((token) => [token, encodeURIComponent(token), JSON.stringify(token).slice(1, -1)]);
  function hider(before: string) {
    const patterns = [...new Set(spellings)].map((spelling) => {
      const literal = spelling.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return spelling.length < DISTINCT_LENGTH ? before + literal + WORD_END : literal;
    });
    const pattern = new RegExp(patterns.join("|"), "g");
    return (text: string) => text.replace(pattern, HIDDEN);
  }
  return {
    longest: Math.max(...spellings.map(({ length }) => length)),
    /** Hides a short token wherever it is a word of its own. */
    inText: hider(WORD_START),
    /** Hides a short token only where a credential stands. */
    inData: hider(CREDENTIAL),
  };
}
