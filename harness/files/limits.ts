import { UserError } from "../../specs/user-error.ts";

/** The most characters in one JSON text: a line, an SSE event, or a document over many lines. */
export const MAX_TEXT_LENGTH = 2 ** 26;
/** Far past any real frame, and far short of what overflows the stack of a schema validator. */
export const MAX_DEPTH = 256;

export function tooLong(file: string, line: number): UserError {
  return new UserError(
    `${file}:${line}: this JSON text is longer than the limit of 64 MiB.`,
    "JSON Lines, with one frame a line, may be of any size. jq -c '.[]' makes it from an array.",
  );
}

const [QUOTE, BACKSLASH, NEWLINE, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\\n[]{}');

/** Refuses a text that nests too deeply, before any parser has spent time or stack on it. */
export function refuseDeepNesting(text: string, file: string, firstLine: number): void {
  let line = firstLine;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === NEWLINE) line++;
    else if (code === QUOTE) inString = !inString;
    else if (inString) index += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) depth--;
    else if ((code === OPEN_ARRAY || code === OPEN_OBJECT) && ++depth > MAX_DEPTH) {
      throw new UserError(`${file}:${line}: this JSON nests deeper than the limit of ${MAX_DEPTH} levels.`);
    }
  }
}
