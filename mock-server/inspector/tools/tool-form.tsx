import type { ToolView } from "../../../specs/protocol/wire.ts";
import { Problem } from "../ui/feedback.tsx";
import { Form, Text } from "../ui/form.tsx";
import { isRecord, parseJson, pretty } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.ts";
import { keep, useKept } from "../ui/use-kept.ts";
import { type Draft, jsonOf, requiredPart, toDraft, toValue } from "./draft.ts";
import { Fields } from "./fields.tsx";
import { shapeOf } from "./shape.ts";
import type { Call, Calls } from "./use-calls.ts";

const draftKey = (tool: ToolView) => `arguments of ${tool.name}`;

/** Arguments are an object, whatever the schema says. */
function shapeOfArguments({ parameters }: ToolView) {
  const shape = shapeOf(parameters);
  return shape.kind === "object" ? shape : { kind: "object" as const, members: [] };
}

export function putInForm(tool: ToolView, args: unknown): void {
  keep(draftKey(tool), isRecord(args) ? toDraft(shapeOfArguments(tool), args) : { json: pretty(args) });
}

export function ToolForm({ tool, calls }: { tool: ToolView; calls: Calls }) {
  const shape = shapeOfArguments(tool);
  const [draft, setDraft] = useKept<Draft>(draftKey(tool), "");
  const { run, error } = useAction();
  const json = jsonOf(draft);
  const readArgs = () => (json === undefined ? toValue(shape, draft, "args") : parseJson(json, "The text"));

  function toggleJson() {
    const args = readArgs();
    if (json === undefined) return setDraft({ json: pretty(args) });
    if (!isRecord(args)) throw new Error("The form can show only a JSON object.");
    putInForm(tool, args);
  }

  function call() {
    const args = readArgs() as Call["args"];
    if (calls.isFull) return;
    const left = requiredPart(shape, draft);
    setDraft(left);
    // A call that fails gives its arguments back to be corrected, unless new ones are being typed.
    void calls.start(tool.name, args).then((succeeded) => succeeded || setDraft((now) => (now === left ? draft : now)));
  }

  return (
    <Form label={`Call ${tool.name}`} onSubmit={() => run(call)}>
      {json === undefined ? (
        <Fields members={shape.members} isRequired draft={draft} onChange={setDraft} />
      ) : (
        <Text code aria-label="Arguments as JSON" value={json} onChange={(json) => setDraft({ json })} />
      )}
      <div class="row wraps form-actions">
        <button type="submit" class="primary" aria-disabled={calls.isFull}>
          Call
        </button>
        <button type="button" onClick={() => run(toggleJson)}>
          {json === undefined ? "Edit as JSON" : "Back to the form"}
        </button>
        <button type="button" onClick={() => run(() => setDraft(""))}>
          Start over
        </button>
        {calls.isFull && <span class="hint">Wait for a running call, or cancel one.</span>}
        <Problem error={error} />
      </div>
      <details>
        <summary>Schema</summary>
        <Json value={tool.parameters} />
      </details>
    </Form>
  );
}
