import { useMemo, useState } from "preact/hooks";
import { emptyLiveState, type ResultSummary, type ViewState } from "../../../specs/conversation/index.ts";
import { sidecar } from "../clients.ts";
import { Badge, Empty, Problem, StreamProblem } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { count, duration, facts } from "../ui/format.ts";
import { useAction } from "../ui/use-action.ts";
import { useFollow } from "../ui/use-follow.ts";
import { Previews, PreviewsContext } from "./previews.tsx";
import { inOrder, Transcript } from "./transcript.tsx";

const PAGE = 60;

export function ChatView() {
  const [{ view, previews }, setLive] = useState(emptyLiveState);
  const [limit, setLimit] = useState(PAGE);
  const connection = useFollow((options) => sidecar.followConversation({ ...options, onChange: setLive }));
  const items = useMemo(() => inOrder(view.turns, view.notices), [view]);
  return (
    <>
      <header class="toolbar">
        <h1>Chat</h1>
        <span class="hint clipped spacer">{describe(view)}</span>
        {view.result && <LastResult result={view.result} />}
      </header>
      <StreamProblem connection={connection} />
      <div class="pane chat">
        <div class="transcript stack" role="log" aria-label="Conversation">
          {items.length > limit && (
            <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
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
      <Composer />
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

function Composer() {
  const [text, setText] = useState("");
  const { run, error } = useAction();
  async function send() {
    setText("");
    if (!(await run(() => sidecar.sendMessage(text)))) setText((typedSince) => typedSince || text);
  }
  return (
    <Form label="Send a message" class="composer stack tight" onSubmit={send}>
      <Problem error={error} />
      <div class="row">
        <Text aria-label="Message" placeholder="Message the agent" required value={text} onChange={setText} />
        <button type="submit" class="primary">
          Send
        </button>
      </div>
    </Form>
  );
}
