import { useRef } from "preact/hooks";
import type { JournalBody, JournalEntry } from "../../../specs/control.ts";
import { Badge } from "../ui/feedback.tsx";
import { facts } from "../ui/format.ts";
import { FoldedJson, Json } from "../ui/json.tsx";
import { summaryOf } from "./summary.ts";

const STREAM_PATHS = { events: "/events", conversation: "/conversation/events" };

/** Follows the picked entry as it changes. Once it has left the journal, the last that was known of it stays. */
export function EntryDetail({ picked, current }: { picked: JournalEntry; current: JournalEntry | undefined }) {
  const lastKnown = useRef(picked);
  if (current) lastKnown.current = current;
  const entry = lastKnown.current;
  const { time, took } = summaryOf(entry);
  const isEvent = entry.kind === "event";
  const where = isEvent ? `on ${STREAM_PATHS[entry.stream]}` : entry.url.slice(entry.path.length);
  return (
    <>
      <p class="row hint">
        <Outcome entry={entry} /> {facts(time, took, where, !current && "no longer in the journal")}
      </p>
      {isEvent ? <Message title="Data" message={entry} /> : <Message title="Request" message={entry.request} />}
      {!isEvent && entry.response && <Message title="Response" message={entry.response} />}
    </>
  );
}

function Message({ title, message }: { title: string; message: JournalBody & { headers?: Record<string, string> } }) {
  const headers = Object.entries(message.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return (
    <section class="stack tight">
      <h3 class="caption">{title}</h3>
      {headers.length > 0 && <FoldedJson title={`Headers (${headers.length})`} value={headers.join("\n")} />}
      {message.body !== undefined && <Json value={message.body} />}
      {message.truncated && <p class="hint">The journal keeps only the start of a long body.</p>}
    </section>
  );
}

export function EntryRow({ entry }: { entry: JournalEntry }) {
  const { time, verb, name, gist, took } = summaryOf(entry);
  return (
    <>
      <time class="muted">{time}</time>
      <span class={entry.kind === "event" ? "verb info" : "verb"}>{verb}</span>
      <span class="clipped">
        {name} <span class="muted">{gist}</span>
      </span>
      <span class="muted end">{took}</span>
      <span class="end">
        <Outcome entry={entry} />
      </span>
    </>
  );
}

function Outcome({ entry }: { entry: JournalEntry }) {
  const { outcome, tone } = summaryOf(entry);
  return tone ? <Badge tone={tone}>{outcome}</Badge> : <span class="muted">{outcome}</span>;
}
