import type { JournalEntry } from "../../../specs/control.ts";
import { Badge } from "../ui/feedback.tsx";
import { brief, duration, timeOfDay } from "../ui/format.ts";

export const titleOf = (entry: JournalEntry) => (entry.kind === "event" ? entry.name : `${entry.method} ${entry.path}`);

export function EntryRow({ entry }: { entry: JournalEntry }) {
  const isEvent = entry.kind === "event";
  return (
    <>
      <time class="muted">{timeOfDay(entry.at)}</time>
      <span class={isEvent ? "verb event" : "verb"}>
        {isEvent ? (entry.stream === "events" ? "EVENT" : "CHAT") : entry.method}
      </span>
      <span class="clipped">
        {isEvent ? entry.name : entry.path}{" "}
        <span class="muted">{brief(isEvent ? entry.body : entry.request.body)}</span>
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
