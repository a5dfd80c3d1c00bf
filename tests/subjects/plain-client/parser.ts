export interface Frame {
  id?: string;
  name?: string;
  data: string[];
}

/** Reads one SSE stream. Each step is a method, so that a subclass can get it wrong. */
export class Parser {
  protected readonly decoder = new TextDecoder();
  protected unread = "";
  protected frame: Frame = { data: [] };
  private endedInCr = false;

  constructor(protected readonly onFrame: (frame: Frame) => void) {}

  feed(chunk: Buffer): void {
    const text = this.decode(chunk);
    if (!text) return;
    const lines = this.split(this.unread + this.withoutLateLf(text));
    this.unread = lines.pop() ?? "";
    for (const line of lines) this.readLine(line);
  }

  /** The stream has stopped, in whatever way. */
  end(): void {}

  protected decode(chunk: Buffer): string {
    return this.decoder.decode(chunk, { stream: true });
  }

  protected withoutLateLf(text: string): string {
    const rest = this.endedInCr ? text.replace(/^\n/, "") : text;
    this.endedInCr = text.endsWith("\r");
    return rest;
  }

  protected split(text: string): string[] {
    return text.split(/\r\n|\r|\n/);
  }

  protected readLine(line: string): void {
    const [, field = "", value = ""] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
    if (line === "") this.dispatch();
    else this.setField(field, value);
  }

  protected setField(field: string, value: string): void {
    if (field === "data") this.frame.data.push(value);
    else if (field === "event") this.frame.name = value;
    else if (field === "id") this.frame.id = value;
  }

  protected dispatch(): void {
    const { frame } = this;
    this.frame = { data: [] };
    if (frame.data.length > 0) this.onFrame(frame);
  }
}
