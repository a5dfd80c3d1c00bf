// The forms in which JSON texts lie in a file, and how to tell them apart by its first lines.
import { crc32 } from "node:zlib";
import { createParser } from "eventsource-parser";
import { UserError } from "../../specs/user-error.ts";
import type { JsonText } from "./json-text.ts";

/** The most characters in one JSON text: a line, an SSE event, or a document over many lines. */
export const MAX_TEXT_LENGTH = 2 ** 26;

export function tooLong(file: string, line: number): UserError {
  return new UserError(
    `${file}:${line}: this JSON text is longer than the limit of 64 MiB.`,
    "JSON Lines, with one frame a line, may be of any size. jq -c '.[]' makes it from an array.",
  );
}

/** So that memory does not follow the size of the file. */
const MAX_REMEMBERED = 100_000;

/** Tells whether an SSE event has come before, with the same id and data, as it does when a client connects again. */
function replayDetector(): (id: string | undefined, data: string) => boolean {
  const checksums = new Map<number | string, number>();
  return (id, data) => {
    if (!id) return false;
    // A piece of a line would keep all of that text alive, and a number does not.
    const key = /^[1-9]\d{0,14}$/.test(id) ? Number(id) : `#${crc32(id)}`;
    const checksum = crc32(data);
    if (checksums.get(key) === checksum) return true;
    if (checksums.size < MAX_REMEMBERED || checksums.has(key)) checksums.set(key, checksum);
    return false;
  };
}

/** Takes a file's lines, and passes on each JSON text once it is whole. */
export interface Form {
  take(text: string, line: number): void;
  end(): void;
}
type FormMaker = (file: string, found: (json: JsonText) => void) => Form;

const jsonLines: FormMaker = (_file, found) => ({
  take(text, line) {
    // This also drops the BOM that joining two files leaves in the middle.
    const trimmed = text.trim();
    if (trimmed) found({ text: trimmed, line });
  },
  end() {},
});

/** One value over any number of lines, or several objects, each from margin to margin, as jq prints them. */
export const documents: FormMaker = (file, found) => {
  let lines: string[] = [];
  let [start, length, closed, alone] = [0, 0, false, true];
  const flush = () => {
    if (lines.length > 0) found({ text: lines.join("\n"), line: start, alone });
    [lines, length] = [[], 0];
  };
  return {
    take(text, line) {
      if (closed && /^[{[]/.test(text)) {
        alone = false;
        flush();
      }
      if (text.trim()) closed = text.trimEnd() === (lines[0]?.startsWith("[") ? "]" : "}");
      else if (lines.length === 0) return;
      if (lines.push(text) === 1) start = line;
      length += text.length + 1;
      if (length > MAX_TEXT_LENGTH) throw tooLong(file, start);
    },
    end: flush,
  };
};

const CARRIES_A_FRAME = /^(message|snapshot|turn|notice|result|preview)$/;

const serverSentEvents: FormMaker = (file, found) => {
  let [start, length] = [0, 0];
  const isReplay = replayDetector();
  const parser = createParser({
    onEvent({ id, event = "message", data }) {
      // An event such as `server-close` belongs to the transport.
      const isFrame = CARRIES_A_FRAME.test(event) || data.includes('"kind"') || data.includes('"type"');
      if (data.trim() && !(isFrame && isReplay(id, data))) found({ text: isFrame ? data : "", line: start, event });
      length = 0;
    },
  });
  return {
    take(text, line) {
      // SSE would skip a frame that has lost its `data:`, and it would go unjudged.
      if (text.startsWith("{")) found({ text, line });
      if (text.startsWith("data")) {
        if (length === 0) start = line;
        length += text.length;
        if (length > MAX_TEXT_LENGTH) throw tooLong(file, start);
      }
      parser.feed(`${text.trim() ? text : ""}\n`);
    },
    end: () => parser.feed("\n"),
  };
};

/** The form of a file, from its first lines that are not blank. */
export function formOf(head: string[]): FormMaker {
  const first = head[0]?.trim() ?? "";
  if (/^((data|event|id|retry)?:|HTTP\/)/.test(first)) return serverSentEvents;
  if (!/^(\{|\[\s*([{\]]|$))/.test(first))
    return head.some((line) => line.startsWith("data:")) ? serverSentEvents : jsonLines;
  const opensMore = /[{[,:]$/.test(first) || (first.startsWith("[") && !first.endsWith("]"));
  // The first of some JSON Lines may be cut off anywhere, but the next then starts a whole object at the margin.
  const nextIsWhole = /^\{.*\}\s*$/s.test(head[1] ?? "") && !/^\[|"result":\s*\[$/.test(first);
  return head.length === 1 || (opensMore && !nextIsWhole) ? documents : jsonLines;
}
