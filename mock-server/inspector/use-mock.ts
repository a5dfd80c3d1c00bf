import { useRef, useState } from "preact/hooks";
import { UclError } from "../../client/index.ts";
import { FEED_PATH, type JournalEntry, type MockStatus } from "../../specs/control.ts";
import { control } from "./clients.ts";
import { useFollow } from "./ui/use-follow.ts";

const KEPT_ENTRIES = 5000;
const REDRAW_MS = 50;

/** The mock's status and journal (newest first), kept up to date by the control API's feed. */
export function useMock() {
  const [status, setStatus] = useState<MockStatus>();
  const [journal, setJournal] = useState<JournalEntry[]>([]);

  const connection = useFollow(({ signal, onStatus }) => {
    let entries = new Map<number, JournalEntry>();
    let latest: MockStatus | undefined;
    let isOpen = false;
    let redraw: ReturnType<typeof setTimeout> | undefined;

    // However fast the entries come, the page draws them a few times a second.
    function publish() {
      redraw = undefined;
      const newestFirst = [...entries.values()].sort((a, b) => b.id - a.id);
      const isCleared = ({ id }: JournalEntry) =>
        latest && id <= latest.journalClearedAt && !latest.journalKept.includes(id);
      const isRunning = (entry: JournalEntry) => entry.kind === "exchange" && entry.durationMs === undefined;
      const kept = newestFirst.filter(
        (entry, index) => !isCleared(entry) && (index < KEPT_ENTRIES || isRunning(entry)),
      );
      entries = new Map(kept.map((entry) => [entry.id, entry]));
      setJournal(kept);
    }

    return control.follow(FEED_PATH, {
      signal,
      onStatus(stream) {
        // After an outage the feed may replay another journal. It also opens again, with no outage, when a tab joins.
        if (stream.state === "open" && !isOpen) [entries, latest] = [new Map(), undefined];
        isOpen = stream.state === "open";
        onStatus(stream);
      },
      onEvent({ name, data }) {
        if (name === "status") {
          latest = data as MockStatus;
          setStatus(latest);
        } else {
          entries.set((data as JournalEntry).id, data as JournalEntry);
        }
        if (!redraw) redraw = setTimeout(publish, REDRAW_MS);
      },
    });
  });

  // A refusal stands while the mock is down, until some start of it takes the token.
  const isRefused = useRef(false);
  const error = "error" in connection ? connection.error : undefined;
  isRefused.current = error instanceof UclError && (isRefused.current || error.code === "unauthorized");

  return { error, isRefused: isRefused.current, status, journal };
}
