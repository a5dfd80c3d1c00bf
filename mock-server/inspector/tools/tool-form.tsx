import { useState } from "preact/hooks";
import type { ToolView } from "../../../specs/protocol/wire.ts";
import { Problem } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { parseJson, pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.ts";
import { type Draft, shapeOf, toValue } from "./draft.ts";
import { Fields } from "./fields.tsx";
import type { Call, Calls } from "./use-calls.ts";

export function ToolForm({ tool, calls }: { tool: ToolView; calls: Calls }) {
  const shape = shapeOf(tool.parameters);
  const members = shape.kind === "object" ? shape.members : [];
  const [draft, setDraft] = useState<Draft>();
  // Set while the arguments are edited as JSON, which can also say what the schema forbids.
  const [json, setJson] = useState<string>();
  const { run, error } = useAction();

  const formArgs = () => toValue({ kind: "object", members }, draft, "args");
  const toggleJson = () => run(() => setJson(json === undefined ? pretty(formArgs()) : undefined));
  function call() {
    const args = json === undefined ? formArgs() : parseJson(json, "The text");
    if (!calls.isFull) void calls.start(tool.name, args as Call["args"]);
  }

  return (
    <Form label={`Call ${tool.name}`} onSubmit={() => run(call)}>
      {json === undefined ? (
        <Fields members={members} isRequired draft={draft} onChange={setDraft} />
      ) : (
        <Text code aria-label="Arguments as JSON" value={json} onChange={setJson} />
      )}
      <Problem error={error} />
      <div class="row">
        <button type="submit" class="primary" aria-disabled={calls.isFull}>
          Call
        </button>
        <button type="button" onClick={toggleJson}>
          {json === undefined ? "Edit as JSON" : "Back to the form"}
        </button>
        {calls.isFull && <span class="hint">Wait for a running call, or cancel one.</span>}
      </div>
      <details>
        <summary>Schema</summary>
        <Json value={tool.parameters} />
      </details>
    </Form>
  );
}
