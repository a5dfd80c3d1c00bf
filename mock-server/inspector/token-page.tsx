import { useState } from "preact/hooks";
import { clientAt } from "./clients.ts";
import { Button, Form, Input } from "./ui/controls.tsx";
import { Empty } from "./ui/feedback.tsx";
import { useAction } from "./ui/use-action.tsx";

const LOCAL_LINK = /http:\/\/(127\.0\.0\.1|localhost|\[::1\]):\d+\/[^\s"'>]*/;

/** Takes a token, or any text with a link that carries one. */
async function connect(pasted: string): Promise<void> {
  const query = new URLSearchParams(/[?&](session=[^&#\s"'>]+)/.exec(pasted)?.[1] ?? { session: pasted.trim() });
  const link = LOCAL_LINK.exec(pasted)?.[0];
  if (link && new URL(link).port !== location.port) {
    // It is another mock's, unless its token works here, as that in the sidecar's URL does.
    const status = await clientAt("/", query)
      .get("/api/status")
      .catch(() => undefined);
    if (!status) return location.assign(link);
  }
  // Going to the address would load nothing if the page is there already, as when the same token is tried again.
  history.replaceState(null, "", `?${query}${location.hash}`);
  location.reload();
}

export function TokenPage({ title }: { title: string }) {
  const [text, setText] = useState("");
  const { run, problem } = useAction();
  return (
    <main class="whole-page">
      <div role="alert">
        <Empty icon="lock" title={title}>
          Paste the inspector link that <code>ucl-conformance mock</code> printed, or only its token. Each start has a
          new one, unless you give <code>--token</code>.
        </Empty>
      </div>
      <Form label="Connect" class="row" onSubmit={() => run(() => connect(text))} takesFocus>
        <Input label="Token" placeholder="Link or token" required value={text} onChange={setText} />
        <Button label="Connect" type="submit" class="primary" />
      </Form>
      {problem}
    </main>
  );
}
