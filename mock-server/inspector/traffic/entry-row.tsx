import type { JournalEntry } from "../../../specs/control.ts";
import type { Part, StreamEvent } from "../../../specs/conversation/index.ts";
import { Badge } from "../ui/feedback.tsx";
import { brief, duration, facts, isRecord, timeOfDay } from "../ui/format.ts";

export const titleOf = (entry: JournalEntry) => (entry.kind === "event" ? entry.name : `${entry.method} ${entry.path}`);

/** The part of an entry that a reader looks for first. */
function gistOf(entry: JournalEntry): string {
  if (entry.kind === "exchange") {
    const [sent, reply] = [entry.request.body, entry.response?.body];
    if (isRecord(reply) && reply.ok === false) return facts(reply.code, brief(reply.error));
    return brief(isRecord(sent) ? (sent.args ?? sent) : sent);
  }
  if (entry.stream === "events" || !isRecord(entry.body)) return brief(entry.body);
  const event = entry.body as StreamEvent;
  return event.kind === "turn"
    ? facts(event.turn.role, ...event.turn.parts.map(gistOfPart))
    : brief(entry.body[event.kind]);
}

const gistOfPart = (part: Part) =>
  part.type === "tool-call" ? `${part.call.name} ${part.call.state}` : "text" in part ? brief(part.text) : part.type;

export function EntryRow({ entry }: { entry: JournalEntry }) {
  const isEvent = entry.kind === "event";
  return (
    <>
      <time class="muted">{timeOfDay(entry.at)}</time>
      <span class={isEvent ? "verb event" : "verb"}>
        {isEvent ? (entry.stream === "events" ? "EVENT" : "CHAT") : entry.method}
      </span>
      <span class="clipped">
        {isEvent ? entry.name : entry.path} <span class="muted">{gistOf(entry)}</span>
      </span>
      <span class="muted end">{!isEvent && entry.durationMs !== undefined && duration(entry.durationMs)}</span>
      <span class="end">
        <Outcome entry={entry} />
      </span>
    </>
  );
}

export function Outcome({ entry }: { entry: JournalEntry }) {
  if (entry.kind === "event") return <span class="muted">#{entry.eventId}</span>;
  if (entry.state === "streaming") return <Badge tone="info">live</Badge>;
  if (entry.state === "dropped") return <Badge tone="bad">dropped</Badge>;
  if (!entry.response) return <Badge>pending</Badge>;
  const { status } = entry.response;
  return <Badge tone={status < 400 ? "good" : status < 500 ? "warn" : "bad"}>{status}</Badge>;
}
