/** An event as the SSE standard dispatches it, except that `name` and `id` are only those of its own lines. */
export interface SseFrame {
  name: string | undefined;
  id: string | undefined;
  data: string;
  /** Present if the event was over the reader's limit, so that not all of its data was kept. */
  cut?: true;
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

  /** How many characters the event that has not ended yet has taken. */
  eventSize = 0;

  constructor(
    private readonly onFrame: (frame: SseFrame) => void,
    private readonly onComment = () => {},
    private readonly maxEventSize = Number.POSITIVE_INFINITY,
  ) {}

  /** Whether an event has begun and not ended. */
  get insideEvent(): boolean {
    return this.data !== undefined || this.line.startsWith("data");
  }

  feed(text: string): void {
    if (text === "") return;
    const fresh = this.afterCarriageReturn && text.startsWith("\n") ? text.slice(1) : text;
    this.afterCarriageReturn = text.endsWith("\r");
    const pieces = (fresh.includes("\r") ? fresh.replace(/\r\n?/g, "\n") : fresh).split("\n");
    const rest = pieces.pop() ?? "";
    for (const piece of pieces) {
      const line = this.line + this.kept(piece);
      this.line = "";
      this.readLine(line);
    }
    this.line += this.kept(rest);
  }

  /** Past the limit, only enough of each line is kept to tell what kind of line it is. */
  private kept(piece: string): string {
    if (!(this.line || piece).startsWith(":")) this.eventSize += piece.length;
    const tooLong = this.eventSize > this.maxEventSize || this.line.length > this.maxEventSize;
    return tooLong ? piece.slice(0, Math.max(0, 200 - this.line.length)) : piece;
  }

  private readLine(line: string): void {
    const colon = line.indexOf(":");
    const field = colon < 0 ? line : line.slice(0, colon);
    const value = colon < 0 ? "" : line.slice(colon + (line[colon + 1] === " " ? 2 : 1));
    if (line === "") this.dispatch();
    else if (colon === 0) this.onComment();
    else if (field === "event") this.name = value || undefined;
    else if (field === "data" && this.eventSize > this.maxEventSize) this.data = "";
    else if (field === "data") this.data = this.data === undefined ? value : `${this.data}\n${value}`;
    else if (field === "id" && !value.includes("\0")) this.id = value;
  }

  private dispatch(): void {
    const { name, id, data } = this;
    const cut = this.eventSize > this.maxEventSize;
    this.name = this.id = this.data = undefined;
    this.eventSize = 0;
    if (data !== undefined) this.onFrame({ name, id, data, ...(cut && { cut }) });
  }
}
