import { printParseErrorCode, visit } from "jsonc-parser";

/**
 * The first thing that keeps a text from being JSON, with its line and column counted from 1. Its `cause`, such as "comma
 * expected", never quotes the text, which may hold a token. The message of `JSON.parse` does, and may lack a place.
 */
export function jsonSyntaxError(text: string) {
  const error = firstError(text);
  if (!error) return undefined;
  const { offset, cause } = explained(text, error);
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { offset, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1, cause };
}

interface ParserError {
  name: string;
  offset: number;
  length: number;
}

function firstError(text: string): ParserError | undefined {
  let first: ParserError | undefined;
  try {
    const onError = (code: number, offset: number, length: number) => {
      first = { name: printParseErrorCode(code), offset, length };
      // The later errors are echoes, and the parser has no other way to stop.
      throw first;
    };
    visit(text, { onError }, { disallowComments: true });
  } catch {
    // Without an error from the parser, its stack has overflowed.
    first ??= { name: "NestedTooDeeply", offset: 0, length: 0 };
  }
  return first;
}

function explained(text: string, { name, offset, length }: ParserError): { offset: number; cause: string } {
  const before = text.slice(0, offset).trimEnd();
  if (!text.trim()) return { offset: 0, cause: "it is empty" };
  if (name === "InvalidCommentToken") return { offset, cause: "JSON has no comments" };
  if (before.endsWith(",") && /[\]}]/.test(text.charAt(offset))) {
    return { offset: before.length - 1, cause: "a comma stands after the last item" };
  }
  const whole = text.trimEnd();
  if (offset + length >= whole.length && /expected/i.test(name) && !/[}\]]$/.test(whole)) {
    return { offset: Math.min(offset, whole.length), cause: "it ends too soon, as if cut off" };
  }
  return { offset, cause: name.replace(/\B[A-Z]/g, " $&").toLowerCase() };
}
