import { useState } from "preact/hooks";
import { Empty } from "./ui/feedback.tsx";
import { Form } from "./ui/form.tsx";

/** Takes a token, or any text with a link that carries one. */
function connect(pasted: string): void {
  const inLink = /[?&](session=[^&#\s"'>]+)/.exec(pasted)?.[1];
  // Going to the address would load nothing if the page is there already, as when the same token is tried again.
  history.replaceState(null, "", `?${new URLSearchParams(inLink ?? { session: pasted.trim() })}${location.hash}`);
  location.reload();
}

export function TokenPage({ title }: { title: string }) {
  const [text, setText] = useState("");
  return (
    <main class="whole-page">
      <div role="alert">
        <Empty icon="lock" title={title}>
          Paste the inspector link that <code>ucl-conformance mock</code> printed, or only its token. Each start has a
          new one, unless you give <code>--token</code>.
        </Empty>
      </div>
      <Form label="Connect" class="row" onSubmit={() => connect(text)} takesFocus>
        <input
          aria-label="Token"
          placeholder="Link or token"
          required
          onInput={(e) => setText(e.currentTarget.value)}
        />
        <button type="submit" class="primary">
          Connect
        </button>
      </Form>
    </main>
  );
}
