import { useState } from "preact/hooks";
import type { JournalEntry } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Empty, Problem } from "../ui/feedback.tsx";
import { contains, Filter } from "../ui/filter.tsx";
import { count } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { OrJson } from "../ui/or-json.tsx";
import { PickList } from "../ui/pick-list.tsx";
import { useAction } from "../ui/use-action.ts";
import { EntryDetail } from "./entry-detail.tsx";
import { EntryRow, titleOf } from "./entry-row.tsx";
import { PushEvent } from "./push-event.tsx";

const PAGE = 150;
const KINDS = { All: undefined, Requests: "exchange", Events: "event" };

function matches(entry: JournalEntry, search: string): boolean {
  const status = entry.kind === "exchange" ? (entry.response?.status ?? entry.state) : "";
  return contains(`${titleOf(entry)} ${status}`, search);
}

export function TrafficView({ journal, origin }: { journal: JournalEntry[]; origin: string }) {
  const [search, setSearch] = useState("");
  const [kind, setKind] = useState<string>();
  const [frozen, setFrozen] = useState<JournalEntry[]>();
  const [limit, setLimit] = useState(PAGE);
  const [opened, setOpened] = useState<JournalEntry | "push">();
  const { run, error } = useAction();

  const entries = frozen ?? journal;
  const isFiltered = Boolean(search || kind);
  const found = entries.filter((entry) => (!kind || entry.kind === kind) && matches(entry, search));
  // The newest version of the entry, or the last one known once it has left the journal.
  const picked = typeof opened === "object" ? (journal.find(({ id }) => id === opened.id) ?? opened) : undefined;
  const clear = () => run(() => command("/api/journal/clear", {}).then(() => setFrozen(undefined)));

  return (
    <>
      <header class="toolbar">
        <h1>Traffic</h1>
        <Filter onChange={setSearch} />
        <div class="segments">
          {Object.entries(KINDS).map(([label, value]) => (
            <button type="button" aria-pressed={kind === value} onClick={() => setKind(value)}>
              {label}
            </button>
          ))}
        </div>
        <span class="spacer" />
        <button type="button" onClick={() => setFrozen(frozen ? undefined : journal)}>
          {frozen ? "Resume" : "Pause"}
        </button>
        <button type="button" onClick={clear}>
          Clear
        </button>
        <button type="button" class="primary" onClick={() => setOpened("push")}>
          Push event
        </button>
      </header>
      <Problem error={error} />
      <div class="split traffic">
        <div class="pane entries">
          <PickList
            label="Traffic"
            items={found.slice(0, limit)}
            keyOf={({ id }) => id}
            picked={picked?.id}
            onPick={setOpened}
          >
            {(entry) => (
              <OrJson value={titleOf(entry)}>
                <EntryRow entry={entry} />
              </OrJson>
            )}
          </PickList>
          {found.length > limit && (
            <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
              Show older ({count(found.length - limit, "entry", "entries")})
            </button>
          )}
          {!isFiltered && !entries.some((entry) => entry.kind === "exchange") && (
            <Empty icon="traffic" title="No requests yet">
              Point your GUI at <code>{origin}</code>, or <a href="#tools">call a tool</a> from here.
            </Empty>
          )}
          {isFiltered && found.length === 0 && (
            <Empty icon="traffic" title="Nothing matches">
              The filter looks at methods, paths, statuses and event names.
            </Empty>
          )}
        </div>
        {opened && (
          <section class="pane detail stack" aria-label="Detail">
            <button type="button" class="quiet close" aria-label="Close" onClick={() => setOpened(undefined)}>
              <Icon name="close" />
            </button>
            {picked ? <EntryDetail entry={picked} /> : <PushEvent />}
          </section>
        )}
      </div>
    </>
  );
}
