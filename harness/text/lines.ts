export class LineTooLong extends Error {}

/**
 * The lines of UTF-8 bytes, a chunk's worth at a time. Unlike `node:readline` it bounds a line, and does not break one
 * at U+2028, which JSON allows in a string.
 */
export async function* lineBatches(bytes: AsyncIterable<Uint8Array>, maxLength: number): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let open = "";
  let afterCarriageReturn = false;
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    const lines = text.slice(afterCarriageReturn && text.startsWith("\n") ? 1 : 0).split(/\r\n?|\n/);
    afterCarriageReturn = text.endsWith("\r");
    const first = open + lines[0];
    if (first.length > maxLength) throw new LineTooLong();
    lines[0] = first;
    open = lines.pop() ?? "";
    if (lines.length > 0) yield lines;
  }
  open += decoder.decode();
  if (open) yield [open];
}
