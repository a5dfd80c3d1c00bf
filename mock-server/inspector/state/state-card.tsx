import { useRef, useState } from "preact/hooks";
import type { StatePatch } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Badge, Problem } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { parseJson, pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.ts";
import { isTodoList, TodoList } from "./todo-list.tsx";

interface Props {
  name: keyof StatePatch;
  value: unknown;
}

export function StateCard({ name, value }: Props) {
  const [isEditing, setIsEditing] = useState(false);
  const toggle = useRef<HTMLButtonElement>(null);
  function close() {
    setIsEditing(false);
    toggle.current?.focus();
  }
  return (
    <section class="card" aria-label={name}>
      <header>
        <h2 class="mono">{name}</h2>
        {Array.isArray(value) && <Badge>{value.length.toLocaleString("en")}</Badge>}
        <span class="spacer" />
        <button ref={toggle} type="button" class="small" onClick={() => setIsEditing(!isEditing)}>
          {isEditing ? "Cancel" : "Edit"}
        </button>
      </header>
      {isEditing ? (
        <Editor name={name} value={value} onSaved={close} />
      ) : (
        <div class="value">
          {name === "todos" && isTodoList(value) ? <TodoList todos={value} /> : <Json value={value} />}
        </div>
      )}
    </section>
  );
}

function Editor({ name, value, onSaved }: Props & { onSaved: () => void }) {
  const [text, setText] = useState(() => pretty(value));
  const { run, error } = useAction();
  const save = () => run(() => command("/api/state", { [name]: parseJson(text, "The value") }).then(onSaved));
  return (
    <Form label={`Edit ${name}`} class="stack tight" onSubmit={save} takesFocus>
      <Text code aria-label={`${name} as JSON`} value={text} onChange={setText} />
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary">
          Save
        </button>
        <span class="hint">Ctrl+Enter</span>
      </div>
    </Form>
  );
}
