import { sidecar } from "../clients.ts";
import { Form, Text } from "../ui/form.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";

export function Composer({ onSend }: { onSend: () => void }) {
  const [text, setText] = useKept("message", "");
  const { run, problem } = useAction();
  async function send() {
    setText("");
    onSend();
    if (await run(() => sidecar.sendMessage(text))) return;
    setText((typedSince) => (typedSince ? `${text}\n${typedSince}` : text));
  }
  return (
    <Form label="Send a message" class="composer stack tight" onSubmit={send} takesFocus>
      {problem}
      <div class="row">
        <Text aria-label="Message" placeholder="Message the agent" required value={text} onChange={setText} />
        <button type="submit" class="primary">
          Send
        </button>
      </div>
    </Form>
  );
}
