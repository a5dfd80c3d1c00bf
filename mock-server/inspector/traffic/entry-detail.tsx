import { useRef } from "preact/hooks";
import type { JournalBody, JournalEntry } from "../../../specs/control.ts";
import { facts } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { Outcome } from "./entry-row.tsx";
import { summaryOf, titleOf } from "./summary.ts";

/** Follows the picked entry as it changes. Once it has left the journal, the last that was known of it stays. */
export function EntryDetail({ picked, current }: { picked: JournalEntry; current: JournalEntry | undefined }) {
  const lastKnown = useRef(picked);
  if (current) lastKnown.current = current;
  const entry = lastKnown.current;
  const { time, took } = summaryOf(entry);
  const gone = !current && "no longer in the journal";
  if (entry.kind === "event") {
    const route = entry.stream === "events" ? "/events" : "/conversation/events";
    return (
      <>
        <Heading entry={entry} note={facts(time, `on ${route}`, gone)} />
        <Message title="Data" message={entry} />
      </>
    );
  }
  return (
    <>
      <Heading entry={entry} note={facts(time, took, entry.url.slice(entry.path.length), gone)} />
      <Message title="Request" message={entry.request} />
      {entry.response && <Message title="Response" message={entry.response} />}
    </>
  );
}

function Heading({ entry, note }: { entry: JournalEntry; note: string }) {
  return (
    <header class="stack tight">
      <h2 class="mono">{titleOf(entry)}</h2>
      <p class="row hint">
        <Outcome entry={entry} /> {note}
      </p>
    </header>
  );
}

function Message({ title, message }: { title: string; message: JournalBody & { headers?: Record<string, string> } }) {
  const headers = Object.entries(message.headers ?? {});
  return (
    <section class="stack tight">
      <h3 class="caption">{title}</h3>
      {headers.length > 0 && (
        <details>
          <summary>Headers ({headers.length})</summary>
          <Json value={headers.map(([name, value]) => `${name}: ${value}`).join("\n")} />
        </details>
      )}
      {message.body !== undefined && <Json value={message.body} />}
      {message.truncated && <p class="hint">The journal keeps only the start of a long body.</p>}
    </section>
  );
}
