import { useState } from "preact/hooks";
import type { JournalEntry, MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Empty, Problem } from "../ui/feedback.tsx";
import { Filter } from "../ui/filter.tsx";
import { Icon } from "../ui/icon.tsx";
import { useAction } from "../ui/use-action.ts";
import { useKept } from "../ui/use-kept.ts";
import { EntryDetail } from "./entry-detail.tsx";
import { EntryList } from "./entry-list.tsx";
import { PushEvent } from "./push-event.tsx";
import { isSame, keyOf, matches } from "./summary.ts";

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
  const { run, error } = useAction();

  const entries = paused ?? journal;
  const isFiltered = Boolean(search || kind);
  const found = entries.filter((entry) => (!kind || entry.kind === kind) && matches(entry, search));
  const picked = opened && opened !== "push" ? opened : undefined;
  const current = picked && journal.find((entry) => isSame(entry, picked));
  const clear = () => run(() => command("/api/journal/clear", {}).then(() => setPaused(undefined)));

  return (
    <>
      <header class="toolbar">
        <h1>Traffic</h1>
        <Filter value={search} onChange={setSearch} />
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
      <Problem error={error} />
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
          <section class="pane detail stack" aria-label="Detail">
            <button type="button" class="quiet close" aria-label="Close" onClick={() => setOpened(null)}>
              <Icon name="close" />
            </button>
            {picked ? <EntryDetail key={keyOf(picked)} picked={picked} current={current} /> : <PushEvent />}
          </section>
        )}
      </div>
    </>
  );
}
