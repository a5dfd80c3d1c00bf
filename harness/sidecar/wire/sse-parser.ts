/** An event as the SSE standard dispatches it, except that `name` and `id` are only those of its own lines. */
export interface SseFrame {
  name: string | undefined;
  id: string | undefined;
  data: string;
}

export interface SseHandlers {
  onFrame(frame: SseFrame): void;
  onComment?(): void;
}

/**
 * Reads decoded `text/event-stream` text, cut anywhere (WHATWG HTML, 9.2.6). Unlike a client's reader it tells what an
 * event left out, and how much of an unfinished one it holds.
 */
export class SseParser {
  private line = "";
  private afterCarriageReturn = false;
  private name: string | undefined;
  private id: string | undefined;
  private data: string | undefined;

  constructor(private readonly handlers: SseHandlers) {}

  /** How many characters wait for the end of their line or event. */
  get buffered(): number {
    return this.line.length + (this.data?.length ?? 0);
  }

  /** Whether an event has begun and not ended. */
  get insideEvent(): boolean {
    return this.data !== undefined || this.line.startsWith("data");
  }

  feed(text: string): void {
    if (text === "") return;
    const fresh = this.afterCarriageReturn && text.startsWith("\n") ? text.slice(1) : text;
    this.afterCarriageReturn = text.endsWith("\r");
    const pieces = fresh.replace(/\r\n?/g, "\n").split("\n");
    const rest = pieces.pop() ?? "";
    for (const piece of pieces) {
      const line = this.line + piece;
      this.line = "";
      this.readLine(line);
    }
    this.line += rest;
  }

  private readLine(line: string): void {
    const colon = line.indexOf(":");
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? "" : line.slice(colon + (line[colon + 1] === " " ? 2 : 1));
    if (line === "") this.dispatch();
    else if (colon === 0) this.handlers.onComment?.();
    else if (field === "event") this.name = value || undefined;
    else if (field === "data") this.data = this.data === undefined ? value : `${this.data}\n${value}`;
    else if (field === "id" && !value.includes("\0")) this.id = value;
  }

  private dispatch(): void {
    const { name, id, data } = this;
    this.name = this.id = this.data = undefined;
    if (data !== undefined) this.handlers.onFrame({ name, id, data });
  }
}
