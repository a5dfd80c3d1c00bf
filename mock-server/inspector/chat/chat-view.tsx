import { useMemo, useRef, useState } from "preact/hooks";
import { emptyLiveState, type ResultSummary, type ViewState } from "../../../specs/conversation/index.ts";
import { sidecar } from "../clients.ts";
import { Badge, Empty, StreamProblem } from "../ui/feedback.tsx";
import { count, duration, facts } from "../ui/format.ts";
import { useFollow } from "../ui/use-follow.ts";
import { Composer } from "./composer.tsx";
import { Previews, PreviewsContext } from "./previews.tsx";
import { inOrder, Transcript } from "./transcript.tsx";

const PAGE = 60;

export function ChatView() {
  const [{ view, previews }, setLive] = useState(emptyLiveState);
  const [limit, setLimit] = useState(PAGE);
  const pane = useRef<HTMLDivElement>(null);
  const connection = useFollow((options) => sidecar.followConversation({ ...options, onChange: setLive }));
  const items = useMemo(() => inOrder(view.turns, view.notices), [view]);
  return (
    <>
      <header class="toolbar row wraps">
        <h1>Chat</h1>
        <span class="hint clipped spacer">{describe(view)}</span>
        {view.result && <LastResult result={view.result} />}
      </header>
      <StreamProblem connection={connection} />
      {/* Drawn below the transcript, and put before it so that Tab need not pass through every turn. */}
      <Composer onSend={() => pane.current?.scrollTo({ top: pane.current.scrollHeight })} />
      <div ref={pane} class="pane chat">
        <div class="transcript stack" role="log" aria-label="Conversation">
          {items.length > limit && (
            <button type="button" class="more" data-repeats onClick={() => setLimit(limit + PAGE)}>
              Show earlier ({count(items.length - limit, "entry", "entries")})
            </button>
          )}
          <PreviewsContext.Provider value={previews}>
            <Transcript items={items.slice(-limit)} />
            <Previews of={null} />
          </PreviewsContext.Provider>
          {connection.state === "open" && items.length + previews.length === 0 && (
            <Empty icon="chat" title="Nothing said yet">
              Send a message, and the scenario plays its reply.
            </Empty>
          )}
        </div>
      </div>
    </>
  );
}

const describe = ({ snapshot, turns }: ViewState) =>
  facts(snapshot?.model, snapshot?.permissionMode, turns.length > 0 && count(turns.length, "turn"));

function LastResult({ result: { subtype, durationMs, cost } }: { result: ResultSummary }) {
  return (
    <span class="row hint end">
      {facts("Last run", durationMs && duration(durationMs), cost && `$${cost}`)}
      <Badge tone={subtype === "success" ? "good" : "bad"}>{subtype}</Badge>
    </span>
  );
}
