import { command } from "../clients.ts";
import { Form, LabelledInput, Text } from "../ui/form.tsx";
import { parseJson } from "../ui/format.ts";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";

export function PushEvent() {
  const [name, setName] = useKept("event name", "state.changed");
  const [payload, setPayload] = useKept("event payload", "{}");
  const { run, problem } = useAction();
  const push = () => command("/api/events", { name, payload: parseJson(payload, "The payload") });
  return (
    <Form label="Push an event" onSubmit={() => run(push, `Pushed ${name}`)} takesFocus>
      <p class="hint">Every client of /events gets it, and the log keeps it for replay.</p>
      <LabelledInput label="Name" class="mono" required value={name} onChange={setName} />
      <div class="field">
        <label for="payload">Payload</label>
        <Text code id="payload" value={payload} onChange={setPayload} />
      </div>
      {problem}
      <div class="row">
        <button type="submit" class="primary">
          Push
        </button>
      </div>
    </Form>
  );
}
