import type { JournalEntry } from "../../../specs/control.ts";
import { Badge } from "../ui/feedback.tsx";
import { summaryOf } from "./summary.ts";

export function EntryRow({ entry }: { entry: JournalEntry }) {
  const { time, verb, name, gist, took } = summaryOf(entry);
  return (
    <>
      <time class="muted">{time}</time>
      <span class={`verb ${entry.kind}`}>{verb}</span>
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

export function Outcome({ entry }: { entry: JournalEntry }) {
  const { outcome, tone } = summaryOf(entry);
  return tone ? <Badge tone={tone}>{outcome}</Badge> : <span class="muted">{outcome}</span>;
}
