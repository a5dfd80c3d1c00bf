import { useState } from "preact/hooks";
import { Empty } from "./ui/feedback.tsx";
import { Form } from "./ui/form.tsx";

export function TokenPage({ title }: { title: string }) {
  const [token, setToken] = useState("");
  return (
    <main class="whole-page">
      <div role="alert">
        <Empty icon="lock" title={title}>
          Open the inspector link that <code>ucl-conformance mock</code> printed, or paste its token here. Each start
          has a new one, unless you give <code>--token</code>.
        </Empty>
      </div>
      <Form
        label="Connect"
        class="row"
        onSubmit={() => location.assign(`?session=${encodeURIComponent(token.trim())}`)}
        takesFocus
      >
        <input aria-label="Token" placeholder="Token" required onInput={(e) => setToken(e.currentTarget.value)} />
        <button type="submit" class="primary">
          Connect
        </button>
      </Form>
    </main>
  );
}
