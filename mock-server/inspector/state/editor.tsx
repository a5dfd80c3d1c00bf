import { useState } from "preact/hooks";
import type { StatePatch } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Problem, reveal } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { parseJson, pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.ts";

export interface Edit {
  text: string;
  /** The value from which the text was made. */
  base: unknown;
}

interface Props {
  name: keyof StatePatch;
  value: unknown;
  edit: Edit;
  takesFocus: boolean;
  onChange: (edit: Edit) => void;
  onSaved: () => void;
}

export function Editor({ name, value, edit, takesFocus, onChange, onSaved }: Props) {
  const [isInConflict, setIsInConflict] = useState(false);
  const { run, error } = useAction();
  const write = () => command("/api/state", { [name]: parseJson(edit.text, "The value") }).then(onSaved);
  const save = () => run(() => (pretty(value) === pretty(edit.base) ? write() : setIsInConflict(true)));
  function takeNewer() {
    onChange({ text: pretty(value), base: value });
    setIsInConflict(false);
  }
  return (
    <Form label={`Edit ${name}`} class="stack tight" onSubmit={save} takesFocus={takesFocus}>
      <Text code aria-label={`${name} as JSON`} value={edit.text} onChange={(text) => onChange({ ...edit, text })} />
      <div class="row">
        <button type="submit" class="primary">
          Save
        </button>
        <span class="hint">Ctrl+Enter</span>
      </div>
      <Problem error={error} />
      {isInConflict && (
        <div ref={reveal} class="conflict warn stack tight">
          <p role="alert">
            <strong>Not saved.</strong> <code>{name}</code> has changed since you began to edit it.
          </p>
          <div class="row wraps">
            <button type="button" onClick={() => run(write)}>
              Overwrite it
            </button>
            <button type="button" onClick={takeNewer}>
              Discard my edit and load it
            </button>
          </div>
          <details>
            <summary>The newer value</summary>
            <Json value={value} />
          </details>
        </div>
      )}
    </Form>
  );
}
