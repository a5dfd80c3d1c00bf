import { command } from "../clients.ts";
import { Problem } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { parseJson } from "../ui/format.ts";
import { useAction } from "../ui/use-action.ts";
import { useKept } from "../ui/use-kept.ts";

export function PushEvent() {
  const [name, setName] = useKept("event name", "state.changed");
  const [payload, setPayload] = useKept("event payload", "{}");
  const { run, error } = useAction();
  const push = () => run(() => command("/api/events", { name, payload: parseJson(payload, "The payload") }));
  return (
    <Form label="Push an event" onSubmit={push} takesFocus>
      <header class="stack tight">
        <h2>Push an event</h2>
        <p class="hint">Every client of /events gets it, and the log keeps it for replay.</p>
      </header>
      <label class="field">
        Name
        <input class="mono" required value={name} onInput={(e) => setName(e.currentTarget.value)} />
      </label>
      <div class="field">
        <label for="payload">Payload</label>
        <Text code id="payload" value={payload} onChange={setPayload} />
      </div>
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary">
          Push
        </button>
      </div>
    </Form>
  );
}
