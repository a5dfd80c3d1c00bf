// What a row says about an entry. The filter searches the same words.
import type { ExchangeEntry, JournalEntry } from "../../../specs/control.ts";
import type { Part, StreamEvent } from "../../../specs/conversation/index.ts";
import type { Tone } from "../ui/feedback.tsx";
import { brief, contains, duration, errorIn, facts, isRecord, timeOfDay } from "../ui/format.ts";

export interface Summary {
  time: string;
  verb: string;
  name: string;
  /** The part of an entry that a reader looks for first. */
  gist: string;
  took: string;
  outcome: string;
  tone?: Tone;
}

export const titleOf = (entry: JournalEntry) => (entry.kind === "event" ? entry.name : `${entry.method} ${entry.path}`);

/** Each start of the mock counts its ids anew, so an id alone does not name an entry. */
export const keyOf = (entry: JournalEntry) => `${entry.id} ${entry.at} ${titleOf(entry)}`;

export const isSame = (a: JournalEntry, b: JournalEntry) => a.id === b.id && keyOf(a) === keyOf(b);

export function matches(entry: JournalEntry, search: string): boolean {
  if (!search) return true;
  const { time, verb, name, gist, took, outcome } = summaryOf(entry);
  const status = entry.kind === "exchange" ? (entry.response?.status ?? "") : "";
  return [`${time} ${verb} ${name} ${gist} ${took} ${outcome}`, `${titleOf(entry)} ${status}`].some((text) =>
    contains(text, search),
  );
}

const summaries = new WeakMap<JournalEntry, Summary>();

export function summaryOf(entry: JournalEntry): Summary {
  const summary = summaries.get(entry) ?? summarize(entry);
  summaries.set(entry, summary);
  return summary;
}

function summarize(entry: JournalEntry): Summary {
  const time = timeOfDay(entry.at);
  if (entry.kind === "event") {
    const [verb, gist] = entry.stream === "events" ? ["EVENT", brief(entry.body)] : ["CHAT", gistOfChat(entry.body)];
    return { time, verb, name: entry.name, gist, took: "", outcome: `#${entry.eventId}` };
  }
  const sent = entry.request.body;
  const failure = failureIn(entry.response?.body);
  return {
    time,
    verb: entry.method,
    name: entry.path,
    gist: failure ?? brief(isRecord(sent) ? (sent.args ?? sent) : sent),
    took: entry.durationMs === undefined ? "" : duration(entry.durationMs),
    ...outcomeOf(entry, failure !== undefined),
  };
}

function failureIn(reply: unknown): string | undefined {
  if (!isRecord(reply)) return undefined;
  if (reply.ok === false) return facts(reply.code, brief(reply.error));
  return errorIn(reply.result) ? facts("error", brief(errorIn(reply.result))) : undefined;
}

function outcomeOf({ state, response }: ExchangeEntry, hasFailed: boolean): Pick<Summary, "outcome" | "tone"> {
  if (state === "streaming") return { outcome: "live", tone: "info" };
  if (state === "dropped") return { outcome: "dropped", tone: "bad" };
  if (!response) return { outcome: "pending", tone: "neutral" };
  const { status } = response;
  return { outcome: String(status), tone: status >= 500 ? "bad" : status >= 400 || hasFailed ? "warn" : "good" };
}

/** A scenario can send any shape, so what is not a proper event is shown as it came. */
function gistOfChat(body: unknown): string {
  try {
    const event = body as StreamEvent;
    if (event.kind === "turn") return facts(event.turn.role, ...event.turn.parts.map(gistOfPart));
    return brief(Reflect.get(event, event.kind));
  } catch {
    return brief(body);
  }
}

const gistOfPart = (part: Part) =>
  part.type === "tool-call" ? `${part.call.name} ${part.call.state}` : "text" in part ? brief(part.text) : part.type;
