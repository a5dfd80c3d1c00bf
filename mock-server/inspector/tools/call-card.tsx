import { UclError } from "../../../client/index.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Problem, reveal } from "../ui/feedback.tsx";
import { brief, duration, errorIn, isRecord } from "../ui/format.ts";
import { FoldedJson, Json } from "../ui/json.tsx";
import type { Call } from "./use-calls.ts";

export function CallCard({ call, progress, onReuse }: { call: Call; progress: unknown; onReuse: () => void }) {
  const { ending } = call;
  const isCancelled = ending?.error instanceof UclError && ending.error.code === "cancelled";
  const reported = errorIn(ending?.result);
  return (
    <article ref={ending ? undefined : reveal} class="card box" aria-label={`Call of ${call.tool}`}>
      <header class="row">
        <span class="row" role="status">
          {!ending && <Badge tone="info">running</Badge>}
          {ending?.result && (reported ? <Badge tone="bad">error</Badge> : <Badge tone="good">done</Badge>)}
          {ending?.error && (isCancelled ? <Badge>cancelled</Badge> : <Badge tone="bad">failed</Badge>)}
        </span>
        <span class="mono clipped spacer">
          {call.tool} <span class="muted">{brief(call.args)}</span>
        </span>
        {ending && <span class="hint end">{duration(ending.durationMs)}</span>}
        {ending ? (
          <Button label="Reuse" key="reuse" class="small" title="Put these arguments in the form" onClick={onReuse} />
        ) : (
          <Button label="Cancel" key="cancel" class="small" onClick={call.cancel} />
        )}
      </header>
      <div class="stack tight">
        {!ending && <progress aria-label="Running" />}
        {ending?.result ? <Output output={ending.result} /> : progress !== undefined && <Output output={progress} />}
        {Boolean(reported) && <p class="problem tinted bad">details.error: {brief(reported)}</p>}
        {!isCancelled && <Problem error={ending?.error} />}
      </div>
    </article>
  );
}

/** A result and a progress report have the same usual shape: `content` with text, and perhaps `details`. */
function Output({ output }: { output: unknown }) {
  const content = isRecord(output) && Array.isArray(output.content) ? output.content : [];
  const texts = content.flatMap((part) => (typeof part?.text === "string" ? [part.text] : []));
  if (texts.length === 0) return <Json value={output} />;
  return (
    <>
      <p class="prose">{texts.join("\n")}</p>
      <FoldedJson title="JSON" value={output} />
    </>
  );
}
