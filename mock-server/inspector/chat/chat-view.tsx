import { useMemo, useRef, useState } from "preact/hooks";
import { emptyLiveState, type ResultSummary, type ViewState } from "../../../specs/conversation/index.ts";
import { sidecar } from "../clients.ts";
import { Button, Form, Text } from "../ui/controls.tsx";
import { Badge, Empty, Toolbar } from "../ui/feedback.tsx";
import { count, duration, facts } from "../ui/format.ts";
import { useAction } from "../ui/use-action.tsx";
import { useFollow } from "../ui/use-follow.ts";
import { useKept } from "../ui/use-kept.ts";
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
      <Toolbar title="Chat" connection={connection}>
        <span class="hint clipped spacer">{describe(view)}</span>
        {view.result && <LastResult result={view.result} />}
      </Toolbar>
      {/* Drawn below the transcript, and put before it so that Tab need not pass through every turn. */}
      <Composer onSend={() => pane.current?.scrollTo({ top: pane.current.scrollHeight })} />
      <div ref={pane} class="pane chat">
        <div class="transcript stack padded" role="log" aria-label="Conversation">
          {items.length > limit && (
            <Button
              label={`Show earlier (${count(items.length - limit, "entry", "entries")})`}
              class="more"
              data-repeats
              onClick={() => setLimit(limit + PAGE)}
            />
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

function Composer({ onSend }: { onSend: () => void }) {
  const [text, setText] = useKept("message", "");
  const { run, problem } = useAction();
  async function send() {
    setText("");
    onSend();
    if (await run(() => sidecar.sendMessage(text))) return;
    setText((typedSince) => (typedSince ? `${text}\n${typedSince}` : text));
  }
  return (
    <Form label="Send a message" class="composer stack tight padded" onSubmit={send} takesFocus>
      {problem}
      <div class="row">
        <Text aria-label="Message" placeholder="Message the agent" required value={text} onChange={setText} />
        <Button label="Send" type="submit" class="primary" />
      </div>
    </Form>
  );
}
