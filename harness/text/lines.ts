export class LineTooLong extends Error {}
export class NotUtf8 extends Error {}

/**
 * The lines of UTF-8 bytes, a chunk's worth at a time. Unlike `node:readline` it bounds a line, and does not break one
 * at U+2028, which JSON allows in a string. With `fatal`, it gives the lines before one that is not UTF-8, and throws.
 */
export async function* lineBatches(
  bytes: AsyncIterable<Uint8Array>,
  maxLength: number,
  { fatal = false } = {},
): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  const strict = fatal ? new TextDecoder("utf-8", { fatal }) : undefined;
  let open = "";
  let afterCarriageReturn = false;
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    const lines = text.slice(afterCarriageReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    afterCarriageReturn = text.endsWith("\r");
    const first = open + lines[0];
    if (first.length > maxLength) throw new LineTooLong();
    lines[0] = first;
    try {
      strict?.decode(chunk, { stream: true });
    } catch {
      // The error has no position, but the other decoder has left a mark there.
      yield lines.slice(
        0,
        lines.findIndex((line) => line.includes("\ufffd")),
      );
      throw new NotUtf8();
    }
    open = lines.pop() ?? "";
    if (lines.length > 0) yield lines;
  }
  open += decoder.decode();
  if (open) yield [open];
}
