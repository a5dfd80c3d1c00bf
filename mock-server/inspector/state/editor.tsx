import { useState } from "preact/hooks";
import type { StatePatch } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Button, Form, Text } from "../ui/controls.tsx";
import { reveal } from "../ui/feedback.tsx";
import { parseJson, pretty } from "../ui/format.ts";
import { FoldedJson } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.tsx";

export interface Edit {
  text: string;
  /** The value from which the text was made. */
  base: unknown;
}

interface Props {
  name: keyof StatePatch;
  edit: Edit;
  takesFocus: boolean;
  onChange: (edit: Edit) => void;
  onSaved: () => void;
}

export function Editor({ name, edit, takesFocus, onChange, onSaved }: Props) {
  /** Set when a save was refused. */
  const [conflict, setConflict] = useState<{ newer: unknown }>();
  const { run, problem } = useAction();

  async function saveIf(expected: StatePatch) {
    const next = { [name]: parseJson(edit.text, "The value") };
    const { swapped, state } = await command("/api/state/swap", { expected, next });
    if (swapped) onSaved();
    else setConflict({ newer: state[name] });
  }
  const save = () => run(() => saveIf({ [name]: edit.base }));
  function takeNewer() {
    onChange({ text: pretty(conflict?.newer), base: conflict?.newer });
    setConflict(undefined);
  }

  return (
    <Form label={`Edit ${name}`} class="stack tight" onSubmit={save} takesFocus={takesFocus}>
      <Text code aria-label={`${name} as JSON`} value={edit.text} onChange={(text) => onChange({ ...edit, text })} />
      <div class="row">
        <Button label="Save" type="submit" class="primary" />
        <span class="hint">Ctrl+Enter</span>
      </div>
      {problem}
      {conflict && (
        <div ref={reveal} class="problem tinted warn stack tight">
          <p role="alert">
            <strong>Not saved.</strong> <code>{name}</code> has changed since you began to edit it.
          </p>
          <div class="row wraps">
            <Button label="Overwrite it" onClick={() => run(() => saveIf({}))} />
            <Button label="Discard my edit and load it" onClick={takeNewer} />
          </div>
          <FoldedJson title="The newer value" value={conflict.newer} />
        </div>
      )}
    </Form>
  );
}
