// What the journal holds, and how it is shown.
import type { EventEntry, ExchangeEntry, JournalBody, JournalEntry } from "../../../specs/control.ts";
import type { Request } from "../../core/exchange.ts";
import { isObject, jsonProblem } from "../../core/json.ts";

interface Stamped {
  id: number;
  at: number;
  /** Orders changes, for the feed. 0 until the journal has it. */
  revision: number;
  /** The sidecar's token at the time. */
  token: string;
}

export interface ExchangeRecord
  extends Stamped,
    Pick<ExchangeEntry, "kind" | "method" | "url" | "state" | "durationMs"> {
  requestHeaders: Request["headers"];
  requestBody?: string;
  status?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
}

export interface EventRecord extends Stamped, Pick<EventEntry, "kind" | "stream" | "name" | "eventId"> {
  data: string;
}

export type JournalRecord = ExchangeRecord | EventRecord;

export const BODY_LENGTH = 16 * 1024;
const HIDDEN = "[token]";
/** A shorter token, such as `dev`, is hidden only where a credential stands: it would be found in ordinary words. */
const DISTINCT_TOKEN_LENGTH = 8;

/** Keeps one character too many, by which `present` knows that there was more. */
export function bounded(text: string, token: string): string {
  if (text.length <= BODY_LENGTH) return text;
  // Enough to fill the body even if it is all tokens, which shrink when they are hidden.
  const start = text.slice(0, (BODY_LENGTH + 1) * Math.ceil(token.length / HIDDEN.length) + token.length);
  // A slice would keep the whole text alive, and a copy does not.
  return structuredClone(hide(start, token).slice(0, BODY_LENGTH + 1));
}

export function present(record: JournalRecord): JournalEntry {
  const { id, at, token } = record;
  if (record.kind === "event") {
    const { kind, stream, name, eventId, data } = record;
    return { kind, id, at, stream, name: hide(name, token), eventId, ...showBody(data, token) };
  }
  const { kind, method, state, status, durationMs } = record;
  const url = hide(record.url, token).replace(/([?&](?:session|token)=)[^&]+/g, `$1${HIDDEN}`);
  const request = { headers: showHeaders(record.requestHeaders, token), ...showBody(record.requestBody, token) };
  if (isObject(request.body) && "token" in request.body) request.body.token = HIDDEN;
  const response =
    status === undefined
      ? undefined
      : { status, headers: record.responseHeaders ?? {}, ...showBody(record.responseBody, token) };
  return { kind, id, at, method, path: url.split("?", 1).join(), url, state, request, response, durationMs };
}

function hide(text: string, token: string): string {
  return token.length < DISTINCT_TOKEN_LENGTH
    ? text.replaceAll(`"token":"${token}"`, `"token":"${HIDDEN}"`)
    : text.replaceAll(token, HIDDEN);
}

function showHeaders(headers: Request["headers"], token: string): Record<string, string> {
  const show = (name: string, value: string) =>
    name === "authorization" ? value.replace(/^(bearer +)?.*/i, `$1${HIDDEN}`) : hide(value, token);
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      show(name, `${value}`).replace(/(session=)[^&]+/g, `$1${HIDDEN}`),
    ]),
  );
}

function showBody(kept: string | undefined, token: string): JournalBody {
  if (!kept) return {};
  const text = hide(kept, token);
  if (kept.length > BODY_LENGTH) return { body: text.slice(0, BODY_LENGTH), truncated: true };
  try {
    const body: unknown = JSON.parse(text);
    // Deep nesting parses, and would then overflow the stack of whoever sends it on.
    return { body: jsonProblem(body) ? text : body };
  } catch {
    return { body: text };
  }
}
