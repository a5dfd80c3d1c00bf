import { useState } from "preact/hooks";
import type { JournalEntry, MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Empty } from "../ui/feedback.tsx";
import { Input } from "../ui/form.tsx";
import { count } from "../ui/format.ts";
import { IconButton } from "../ui/icon.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { EntryDetail } from "./entry-detail.tsx";
import { EntryList } from "./entry-list.tsx";
import { PushEvent } from "./push-event.tsx";
import { isSame, keyOf, matches, titleOf } from "./summary.ts";

const KINDS = { All: "", Requests: "exchange", Events: "event" };

/** The journal, and the copy of it that Pause takes. The copy stays while another view is shown. */
export function useTraffic(journal: JournalEntry[]) {
  const [paused, setPaused] = useState<JournalEntry[]>();
  return { journal, paused, setPaused };
}

export function TrafficView({ traffic, status }: { traffic: ReturnType<typeof useTraffic>; status: MockStatus }) {
  const { journal, paused, setPaused } = traffic;
  const [search, setSearch] = useKept("traffic filter", "");
  const [kind, setKind] = useKept("traffic kind", KINDS.All);
  const [opened, setOpened] = useKept<JournalEntry | "push" | null>("traffic detail", null);
  const { run, problem } = useAction();

  const entries = paused ?? journal;
  const isWanted = (entry: JournalEntry) => (!kind || entry.kind === kind) && matches(entry, search);
  const isFiltered = Boolean(search || kind);
  const found = entries.filter(isWanted);
  const picked = opened && opened !== "push" ? opened : undefined;
  const current = picked && journal.find((entry) => isSame(entry, picked));
  const clear = () => run(() => command("/api/journal/clear", {}).then(() => setPaused(undefined)));

  return (
    <>
      <header class="toolbar row wraps">
        <h1>Traffic</h1>
        <Input type="search" label="Filter" value={search} onChange={setSearch} />
        <div class="segments">
          {Object.entries(KINDS).map(([label, value]) => (
            <button type="button" aria-pressed={kind === value} onClick={() => setKind(value)}>
              {label}
            </button>
          ))}
        </div>
        <div class="row actions">
          <button type="button" onClick={() => setPaused(paused ? undefined : journal)}>
            {paused ? "Resume" : "Pause"}
          </button>
          <button type="button" onClick={clear}>
            Clear
          </button>
          <button type="button" class="primary" onClick={() => setOpened("push")}>
            Push event
          </button>
        </div>
      </header>
      {problem}
      {paused && <Paused shown={paused} current={journal.filter(isWanted)} />}
      <div class="split traffic">
        <EntryList key={`${search} ${kind}`} entries={found} picked={picked} onPick={setOpened}>
          {!isFiltered && !entries.some((entry) => entry.kind === "exchange") && (
            <Empty icon="traffic" title="No requests yet">
              Point your GUI at <code>{status.sidecar.origin}</code>, or <a href="#tools">call a tool</a> from here.
            </Empty>
          )}
          {isFiltered && found.length === 0 && (
            <Empty icon="traffic" title="Nothing matches">
              The filter looks at the text that the rows show.
            </Empty>
          )}
        </EntryList>
        {opened && (
          <section key={picked && keyOf(picked)} class="detail column tight" aria-label="Detail">
            <header class="row">
              <h2 class={picked ? "spacer mono" : "spacer"}>{picked ? titleOf(picked) : "Push an event"}</h2>
              <IconButton icon="close" label="Close" onClick={() => setOpened(null)} />
            </header>
            <div class="pane stack">{picked ? <EntryDetail picked={picked} current={current} /> : <PushEvent />}</div>
          </section>
        )}
      </div>
    </>
  );
}

function Paused({ shown, current }: { shown: JournalEntry[]; current: JournalEntry[] }) {
  const keys = new Set(shown.map(keyOf));
  const waiting = current.filter((entry) => !keys.has(keyOf(entry)));
  return (
    <p class="banner info">
      <strong>Paused.</strong> {count(waiting.length, "newer entry waits", "newer entries wait")}.
    </p>
  );
}
