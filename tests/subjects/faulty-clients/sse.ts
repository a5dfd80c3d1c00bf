import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { dataOf, type Follower, PlainClient } from "../plain-client/client.ts";
import { type Frame, Parser } from "../plain-client/parser.ts";
import { later } from "../world.ts";
import { defect, parsingWith } from "./defect.ts";

export const SSE_DEFECTS = [
  defect(
    "sse.delivers",
    "reads 4 kB at a time",
    /held .* back until more bytes came/,
    parsingWith(
      class extends Parser {
        private held = Buffer.alloc(0);
        override feed(chunk: Buffer) {
          this.held = Buffer.concat([this.held, chunk]);
          if (this.held.length < 4096) return;
          super.feed(this.held);
          this.held = Buffer.alloc(0);
        }
      },
    ),
  ),
  defect(
    "sse.line-endings",
    "splits at LF only",
    /CRLF\) with its data changed/,
    parsingWith(
      class extends Parser {
        override split = (text: string) => text.split("\n");
      },
    ),
  ),
  defect(
    "sse.line-endings",
    "does not know CR alone",
    /\(id \d+, CR\) was still missing|never sent whole/,
    parsingWith(
      class extends Parser {
        override split = (text: string) => text.split(/\r?\n/);
      },
    ),
  ),
  defect(
    "sse.line-endings",
    "takes a CRLF that is cut in two for two endings",
    /CRLF\) under another name/,
    parsingWith(
      class extends Parser {
        override withoutLateLf = (text: string) => text;
      },
    ),
  ),
  defect(
    "sse.bom",
    "keeps the mark",
    /\(id 1, data first\) was still missing/,
    parsingWith(
      class extends Parser {
        protected override readonly decoder = new TextDecoder("utf-8", { ignoreBOM: true });
      },
    ),
  ),
  defect(
    "sse.fields",
    "needs a space after the colon",
    /no space after the colon\) was still missing/,
    parsingWith(
      class extends Parser {
        override readLine(line: string) {
          if (line === "" || /^\w+: /.test(line)) super.readLine(line);
        }
      },
    ),
  ),
  defect(
    "sse.fields",
    "keeps only the last data line",
    /several data lines\) with its data changed/,
    parsingWith(
      class extends Parser {
        override setField(field: string, value: string) {
          if (field === "data") this.frame.data = [];
          super.setField(field, value);
        }
      },
    ),
  ),
  defect(
    "sse.fields",
    "hands an event over at its data line",
    /several data lines\) with its data changed/,
    parsingWith(
      class extends Parser {
        override setField(field: string, value: string) {
          super.setField(field, value);
          if (field === "data") this.dispatch();
        }
      },
    ),
  ),
  defect(
    "sse.fields",
    "knows a field by its first letters",
    /unknown fields\) with its data changed/,
    parsingWith(
      class extends Parser {
        override setField(field: string, value: string) {
          super.setField(field.startsWith("data") ? "data" : field, value);
        }
      },
    ),
  ),
  defect(
    "sse.comments",
    "hands over an event for each empty line",
    /never sent whole/,
    parsingWith(
      class extends Parser {
        override dispatch() {
          if (this.frame.data.length === 0) this.frame.data.push("");
          super.dispatch();
        }
      },
    ),
  ),
  defect(
    "sse.comments",
    "drops an event that has a comment in it",
    /comments inside it\) under another name/,
    parsingWith(
      class extends Parser {
        override setField(field: string, value: string) {
          if (field === "" && this.frame.data.length === 0) this.frame = { data: [] };
          super.setField(field, value);
        }
      },
    ),
  ),
  defect(
    "sse.chunks",
    "forgets the unfinished line of a chunk",
    /under another name/,
    parsingWith(
      class extends Parser {
        override feed(chunk: Buffer) {
          this.unread = "";
          super.feed(chunk);
        }
      },
    ),
  ),
  defect(
    "sse.chunks",
    "decodes each chunk by itself",
    /text changed/,
    parsingWith(
      class extends Parser {
        override decode = (chunk: Buffer) => new TextDecoder().decode(chunk);
      },
    ),
  ),
  defect(
    "sse.http",
    "compares the whole type",
    /did not open|never handed/,
    class extends PlainClient {
      override isStream = ({ headers }: IncomingMessage) => headers["content-type"] === "text/event-stream";
    },
  ),
  defect(
    "sse.http",
    "reads a body with no chunks to its end first",
    /never handed/,
    class extends PlainClient {
      override async read(response: IncomingMessage, follower: Follower) {
        if (!response.headers["transfer-encoding"]) await text(response);
        await super.read(response, follower);
      }
    },
  ),
  defect(
    "sse.large",
    "drops a line of more than 64 KiB",
    /\(id 2\) was still missing/,
    parsingWith(
      class extends Parser {
        override readLine(line: string) {
          if (line.length <= 2 ** 16) super.readLine(line);
        }
      },
    ),
  ),
  defect(
    "sse.large",
    "drops a line of more than 1 MiB",
    /\(id 5\) was still missing/,
    parsingWith(
      class extends Parser {
        override readLine(line: string) {
          if (line.length <= 2 ** 20) super.readLine(line);
        }
      },
    ),
  ),
  defect(
    "sse.burst",
    "has a queue that overflows",
    /was still missing/,
    class extends PlainClient {
      private queue: Frame[] = [];
      override receive(frame: Frame, follower: Follower) {
        if (this.queue.length === 0)
          later(300, () => {
            for (const queued of this.queue.splice(0)) super.receive(queued, follower);
          });
        this.queue = [...this.queue.slice(-99), frame];
      }
    },
  ),
  defect(
    "sse.names",
    "drops the events that it does not know",
    /todo.updated \(id \d+\) was still missing/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        if (/^(tool|state)\./.test(frame.name ?? "")) super.receive(frame, follower);
      }
    },
  ),
  defect(
    "sse.names",
    "cuts a name at its colon",
    /Acme:Build Done .* under another name/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        super.receive({ ...frame, name: frame.name?.split(":")[0] }, follower);
      }
    },
  ),
  defect(
    "sse.payloads",
    "ends a line at U+2028 too",
    /\(id 3\) with its data changed/,
    parsingWith(
      class extends Parser {
        override split = (text: string) => text.split(/\r\n|[\r\n\u2028]/);
      },
    ),
  ),
  defect(
    "sse.payloads",
    "reads Latin-1",
    /text changed/,
    parsingWith(
      class extends Parser {
        override decode = (chunk: Buffer) => chunk.toString("latin1");
      },
    ),
  ),
  defect(
    "sse.payloads",
    "drops data that is false",
    /goal.changed .* was still missing/,
    class extends PlainClient {
      override receive(frame: Frame, follower: Follower) {
        if (dataOf(frame)) super.receive(frame, follower);
      }
    },
  ),
  defect(
    "sse.payloads",
    "drops an event that equals the last",
    /was still missing/,
    class extends PlainClient {
      private last = "";
      override receive(frame: Frame, follower: Follower) {
        if (frame.data.join() !== this.last) super.receive(frame, follower);
        this.last = frame.data.join();
      }
    },
  ),
  defect(
    "sse.unfinished",
    "hands over what is left when the stream stops",
    /never sent whole|with its data changed|a second time/,
    parsingWith(
      class extends Parser {
        override end = () => this.dispatch();
      },
    ),
  ),
  defect(
    "sse.unfinished",
    "takes an id before its event is whole",
    /was still missing/,
    class extends PlainClient {
      override parser = (onFrame: (frame: Frame) => void, follower: Follower) =>
        new (class extends Parser {
          override setField(field: string, value: string) {
            if (field === "id") follower.lastId = value;
            super.setField(field, value);
          }
        })(onFrame);
    },
  ),
  defect(
    "sse.unfinished",
    "keeps one parser for all streams",
    /with its data changed|under another name|never sent whole/,
    class extends PlainClient {
      private kept: Parser | undefined;
      override parser(onFrame: (frame: Frame) => void) {
        this.kept ??= new Parser(onFrame);
        return this.kept;
      }
    },
  ),
];
