// What the journal holds, and how it is shown.
import type { EventEntry, ExchangeEntry, JournalBody, JournalEntry } from "../../../specs/control.ts";
import type { Request } from "../../core/exchange.ts";
import { isObject, jsonProblem } from "../../core/json.ts";

const HIDDEN = "[token]";
/** A shorter token, such as `dev`, would also be found inside ordinary words, and in data that only looks like it. */
const DISTINCT_LENGTH = 8;

const WORD_START = String.raw`(?<=^|[^\w.-]|%[\dA-Fa-f]{2})`;
const WORD_END = String.raw`(?![\w-]|\.\w)`;
const CREDENTIAL = String.raw`(?<=(?:[Tt]oken|[Ss]ession)(?:\\?"\s{0,9}:\s{0,9}\\?"|=)|[Bb]earer )`;

export type Mask = ReturnType<typeof maskFor>;

/** Hides tokens in what the journal shows. */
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

interface Stamped {
  id: number;
  at: number;
  /** Orders changes, for the feed. 0 until the journal has it. */
  revision: number;
  /** Hides the tokens of the time. */
  mask: Mask;
}

/** A class, since V8 learns that a literal's objects last, and then keeps each one's whole request among the old. */
export class ExchangeRecord implements Stamped {
  readonly kind = "exchange";
  revision = 0;
  state: ExchangeEntry["state"] = "pending";
  requestBody?: string;
  status?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  durationMs?: number;

  constructor(
    readonly id: number,
    readonly at: number,
    readonly mask: Mask,
    readonly method: string,
    readonly url: string,
    readonly requestHeaders: Request["headers"],
  ) {}
}

export interface EventRecord extends Stamped, Pick<EventEntry, "kind" | "stream" | "name" | "eventId"> {
  data: string;
}

export type JournalRecord = ExchangeRecord | EventRecord;

const BODY_LENGTH = 16 * 1024;

/** The start of a long body cannot be parsed, so its first character has to tell whether it is JSON. */
const hideInStart = (text: string, mask: Mask) => (/^\s*[[{]/.test(text) ? mask.inData(text) : mask.inText(text));

/** Keeps one character too many, by which `present` knows that there was more. */
export function bounded(text: string, mask: Mask): string {
  if (text.length <= BODY_LENGTH) return text;
  // Enough to fill the body even if it is all tokens, which shrink when they are hidden.
  const start = text.slice(0, (BODY_LENGTH + 1) * Math.ceil(mask.longest / HIDDEN.length) + mask.longest);
  // A slice would keep the whole text alive, and a copy does not.
  return structuredClone(hideInStart(start, mask).slice(0, BODY_LENGTH + 1));
}

export function present(record: JournalRecord): JournalEntry {
  const { id, at, mask } = record;
  if (record.kind === "event") {
    const { kind, stream, name, eventId, data } = record;
    return { kind, id, at, stream, name: mask.inData(name), eventId, ...showBody(data, mask) };
  }
  const { kind, method, state, status, durationMs } = record;
  const url = mask
    .inData(record.url)
    .replace(/\?.*/s, (query) => mask.inText(query).replace(/([?&](?:session|token)=)[^&]+/g, `$1${HIDDEN}`));
  const request = { headers: showHeaders(record.requestHeaders, mask), ...showBody(record.requestBody, mask) };
  if (isObject(request.body) && "token" in request.body) request.body.token = HIDDEN;
  const response =
    status === undefined
      ? undefined
      : { status, headers: record.responseHeaders ?? {}, ...showBody(record.responseBody, mask) };
  return { kind, id, at, method, path: url.split("?", 1).join(), url, state, request, response, durationMs };
}

function showHeaders(headers: Request["headers"], mask: Mask): Record<string, string> {
  const show = (name: string, value: string) =>
    name === "authorization" ? value.replace(/^(bearer +)?.*/i, `$1${HIDDEN}`) : mask.inText(value);
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      show(name, `${value}`).replace(/(session=)[^&;]+/g, `$1${HIDDEN}`),
    ]),
  );
}

function showBody(kept: string | undefined, mask: Mask): JournalBody {
  if (!kept) return {};
  if (kept.length > BODY_LENGTH) return { body: kept.slice(0, BODY_LENGTH), truncated: true };
  try {
    const text = mask.inData(kept);
    const body: unknown = JSON.parse(text);
    // Deep nesting parses, and would then overflow the stack of whoever sends it on.
    return { body: jsonProblem(body) ? text : body };
  } catch {
    return { body: mask.inText(kept) };
  }
}
