import type { JournalEntry, MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Button, Form, Input, LabelledInput, Text } from "../ui/controls.tsx";
import { Banner, Empty, Toolbar } from "../ui/feedback.tsx";
import { count, parseJson } from "../ui/format.ts";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { EntryDetail } from "./entry.tsx";
import { EntryList } from "./entry-list.tsx";
import { isSame, keyOf, matches, titleOf } from "./summary.ts";

const KINDS = { All: "", Requests: "exchange", Events: "event" };

interface Props {
  status: MockStatus;
  journal: JournalEntry[];
  /** The copy of the journal that Pause takes. It stays while another view is shown. */
  paused: JournalEntry[] | undefined;
  onPause: (copy: JournalEntry[] | undefined) => void;
}

export function TrafficView({ status, journal, paused, onPause }: Props) {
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
  const clear = () => run(() => command("/api/journal/clear", {}).then(() => onPause(undefined)));

  return (
    <>
      <Toolbar title="Traffic">
        <Input type="search" label="Filter" value={search} onChange={setSearch} />
        <div>
          {Object.entries(KINDS).map(([label, value]) => (
            <Button label={label} class="tab" aria-pressed={kind === value} onClick={() => setKind(value)} />
          ))}
        </div>
        <div class="row last">
          <Button label={paused ? "Resume" : "Pause"} onClick={() => onPause(paused ? undefined : journal)} />
          <Button label="Clear" onClick={clear} />
          <Button label="Push event" class="primary" onClick={() => setOpened("push")} />
        </div>
      </Toolbar>
      {problem}
      {paused && <Paused shown={paused} current={journal.filter(isWanted)} />}
      <div class="split stacks">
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
          <section key={picked && keyOf(picked)} class="detail column" aria-label="Detail">
            <header class="row">
              <h2 class={picked ? "spacer mono" : "spacer"}>{picked ? titleOf(picked) : "Push an event"}</h2>
              <Button icon="close" label="Close" onClick={() => setOpened(null)} />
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
  const text = count(waiting.length, "newer entry waits.", "newer entries wait.");
  return <Banner tone="info" role="note" title="Paused." text={text} />;
}

function PushEvent() {
  const [name, setName] = useKept("event name", "state.changed");
  const [payload, setPayload] = useKept("event payload", "{}");
  const { run, problem } = useAction();
  const push = () => command("/api/events", { name, payload: parseJson(payload, "The payload") });
  return (
    <Form label="Push an event" onSubmit={() => run(push, `Pushed ${name}`)} takesFocus>
      <p class="hint">Every client of /events gets it, and the log keeps it for replay.</p>
      <LabelledInput label="Name" class="mono" required value={name} onChange={setName} />
      <label class="field" for="payload">
        Payload <Text code id="payload" value={payload} onChange={setPayload} />
      </label>
      {problem}
      <Button label="Push" type="submit" class="primary start" />
    </Form>
  );
}
