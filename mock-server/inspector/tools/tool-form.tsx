import type { ToolView } from "../../../specs/protocol/wire.ts";
import { Button, Form, Text } from "../ui/controls.tsx";
import { Badge } from "../ui/feedback.tsx";
import { brief, isRecord, pretty } from "../ui/format.ts";
import { FoldedJson } from "../ui/json.tsx";
import { useAction } from "../ui/use-action.tsx";
import { keep, useKept } from "../ui/use-kept.ts";
import { type Draft, jsonOf, requiredPart, toDraft, toValue } from "./draft.ts";
import { Fields } from "./fields.tsx";
import { shapeOf } from "./shape.ts";
import type { Call, Calls } from "./use-calls.ts";

interface Filled {
  draft: Draft;
  /** The arguments of a call that emptied a part of it. Until the next edit, it sends those. */
  repeats?: Call["args"];
}

const formKey = (tool: ToolView) => `form of ${tool.name}`;

/** Arguments are an object, whatever the schema says. */
function shapeOfArguments({ parameters }: ToolView) {
  const shape = shapeOf(parameters);
  return shape.kind === "object" ? shape : { kind: "object" as const, members: [] };
}

export function putInForm(tool: ToolView, args: unknown): void {
  keep(formKey(tool), { draft: isRecord(args) ? toDraft(shapeOfArguments(tool), args) : { json: pretty(args) } });
}

export function ToolForm({ tool, calls }: { tool: ToolView; calls: Calls }) {
  const shape = shapeOfArguments(tool);
  const [{ draft, repeats }, setFilled] = useKept<Filled>(formKey(tool), { draft: "" });
  const setDraft = (draft: Draft) => setFilled({ draft });
  const { run, problem } = useAction();
  const json = jsonOf(draft);
  const argsIn = (draft: Draft) => toValue(shape, draft, "The text");

  function toggleJson() {
    const args = argsIn(draft);
    if (json === undefined) return setDraft({ json: pretty(args) });
    if (!isRecord(args)) throw new Error("The form can show only a JSON object.");
    putInForm(tool, args);
  }

  function call() {
    const whole = repeats ? toDraft(shape, repeats) : draft;
    const args = argsIn(whole) as Call["args"];
    if (calls.isFull) return;
    const left = requiredPart(shape, whole);
    const emptied = { draft: left, repeats: pretty(argsIn(left)) === pretty(args) ? undefined : args };
    setFilled(emptied);
    // Wrong arguments come back to be corrected, unless new ones are being typed.
    const giveBack = () => setFilled((now) => (now === emptied ? { draft: whole } : now));
    void calls.start(tool.name, args).then((wereWrong) => wereWrong && giveBack());
  }

  return (
    <Form label={`Call ${tool.name}`} class="tool-form column" onSubmit={() => run(call)}>
      <div class="pane stack padded">
        <header class="row wraps">
          <h2 class="mono">{tool.name}</h2>
          <Badge>{tool.owner}</Badge>
          {tool.mutating && <Badge>mutating</Badge>}
          {!tool.guiCallable && <Badge tone="warn">not callable</Badge>}
          <p class="muted">{tool.description}</p>
        </header>
        {json === undefined ? (
          <Fields members={shape.members} isRequired draft={draft} onChange={setDraft} />
        ) : (
          <Text code aria-label="Arguments as JSON" value={json} onChange={(json) => setDraft({ json })} />
        )}
        <FoldedJson title="Schema" value={tool.parameters} />
      </div>
      <footer class="stack tight">
        <div class="row wraps">
          <Button
            label={repeats ? "Repeat" : "Call"}
            type="submit"
            class="primary"
            aria-disabled={calls.isFull}
            title={repeats && brief(repeats)}
          />
          <Button label={json === undefined ? "Edit as JSON" : "Back to the form"} onClick={() => run(toggleJson)} />
          <Button label="Start over" onClick={() => run(() => setDraft(""))} />
        </div>
        {calls.isFull && <p class="hint">Wait for a running call, or cancel one.</p>}
        {problem}
      </footer>
    </Form>
  );
}
