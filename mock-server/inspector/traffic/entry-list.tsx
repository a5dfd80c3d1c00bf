import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { JournalEntry } from "../../../specs/control.ts";
import { Button } from "../ui/controls.tsx";
import { count } from "../ui/format.ts";
import { PickList } from "../ui/pick-list.tsx";
import { EntryRow } from "./entry.tsx";
import { isSame, keyOf } from "./summary.ts";

const PAGE = 150;

interface Props {
  /** Newest first. */
  entries: JournalEntry[];
  picked: JournalEntry | undefined;
  onPick: (entry: JournalEntry) => void;
  children: ComponentChildren;
}

/** While a person points at the rows, moves through them or has scrolled down, newer rows gather above, out of sight. */
export function EntryList({ entries, picked, onPick, children }: Props) {
  const [limit, setLimit] = useState(PAGE);
  /** The row that was the newest when the list began to hold still. */
  const [anchor, setAnchor] = useState<JournalEntry>();
  const anchorIndex = anchor ? entries.findIndex((entry) => isSame(entry, anchor)) : -1;
  const newer = Math.max(anchorIndex, 0);
  const drawnAbove = Math.min(newer, PAGE);
  const older = entries.length - newer - limit;
  const { pane, content, isAtAnchor } = useRowsAbove(drawnAbove);

  const hold = () => anchorIndex < 0 && setAnchor(entries[0]);
  const release = () => isAtAnchor() && setAnchor(undefined);
  function showNewest() {
    pane.current?.scrollTo({ top: 0 });
    setAnchor(undefined);
  }

  return (
    <div class="entries column">
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only notices that the list in it is being used */}
      <div
        ref={pane}
        class="pane"
        onPointerOver={hold}
        onKeyDown={hold}
        onScroll={() => isAtAnchor() || hold()}
        onPointerLeave={release}
        onFocusOut={({ currentTarget: box, relatedTarget }) =>
          box.matches(":hover") || box.contains(relatedTarget as Node) || release()
        }
      >
        <div ref={content}>
          <PickList
            label="Traffic"
            items={entries.slice(newer - drawnAbove, newer + limit)}
            keyOf={keyOf}
            picked={picked && keyOf(picked)}
            onPick={onPick}
          >
            {(entry) => <EntryRow entry={entry} />}
          </PickList>
          {older > 0 && (
            <Button
              label={`Show older (${count(older, "entry", "entries")})`}
              class="more"
              data-repeats
              onClick={() => setLimit(limit + PAGE)}
            />
          )}
          {children}
        </div>
      </div>
      <footer class="row hint">
        <span class="spacer">{count(entries.length, "entry", "entries")}</span>
        {newer > 0 && <Button label={`↑ ${newer.toLocaleString("en")} newer`} class="small" onClick={showNewest} />}
      </footer>
    </div>
  );
}

/** Scrolls the pane by the height of the rows that come and go at its top, so that the others stay where they are. */
function useRowsAbove(rows: number) {
  const pane = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const heightAbove = useRef(0);
  useLayoutEffect(() => {
    if (!pane.current || !content.current) return;
    const height = rows * (content.current.querySelector("[role=option]")?.getBoundingClientRect().height ?? 0);
    const top = pane.current.scrollTop + height - heightAbove.current;
    // A short list could not otherwise be scrolled that far.
    content.current.style.minHeight = `calc(100% + ${height}px)`;
    pane.current.scrollTo({ top });
    heightAbove.current = height;
  }, [rows]);
  return { pane, content, isAtAnchor: () => (pane.current?.scrollTop ?? 0) < heightAbove.current + 2 };
}
