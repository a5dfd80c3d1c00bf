import type { JournalBody, JournalEntry } from "../../../specs/control.ts";
import { duration, facts, timeOfDay } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { Outcome, titleOf } from "./entry-row.tsx";

export function EntryDetail({ entry }: { entry: JournalEntry }) {
  if (entry.kind === "event") {
    const route = entry.stream === "events" ? "/events" : "/conversation/events";
    return (
      <>
        <Heading entry={entry} note={facts(timeOfDay(entry.at), `on ${route}`)} />
        <Message title="Data" message={entry} />
      </>
    );
  }
  const took = entry.durationMs !== undefined && duration(entry.durationMs);
  return (
    <>
      <Heading entry={entry} note={facts(timeOfDay(entry.at), took, entry.url.slice(entry.path.length))} />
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
