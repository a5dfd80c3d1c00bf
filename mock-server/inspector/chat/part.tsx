import type { ComponentChildren } from "preact";
import type { Part, SubagentRecord, SubagentStatus, ToolCall, ToolState } from "../../../specs/conversation/index.ts";
import { Badge, type Tone } from "../ui/feedback.tsx";
import { brief, count, duration, facts } from "../ui/format.ts";
import { FoldedJson, Json } from "../ui/json.tsx";

export function PartView({ part }: { part: Exclude<Part, { type: "tool-call" }> }) {
  switch (part.type) {
    case "text":
      return (
        <>
          <p class="prose">{part.text}</p>
          {part.citations?.map(({ title, quote, url }) => (
            <Reference kind="Citation" title={facts(title, quote && `“${quote}”`)} url={url} />
          ))}
        </>
      );
    case "reasoning":
      if (!part.text) return <p class="hint">Reasoning {part.redacted ? "redacted" : "left empty"}</p>;
      return (
        <details open>
          <summary>{facts("Reasoning", part.durationMs && duration(part.durationMs))}</summary>
          <p class="prose muted nested">{part.text}</p>
        </details>
      );
    case "file":
      return <Reference kind="File" title={facts(part.filename, part.mediaType)} url={part.url} />;
    case "source-url":
      return <Reference kind="Source" title={part.title} url={part.url} />;
    case "source-document":
      return <Reference kind="Source" title={facts(part.title, part.mediaType)} />;
    case "data":
      return <FoldedJson title={`Data: ${part.name}`} value={part.data} />;
  }
}

/** The URL comes from an agent, so it is never loaded, and is a link only if it leads to a web page. */
function Reference({ kind, title, url = "" }: { kind: string; title?: string; url?: string }) {
  const text = title || url;
  return (
    <p class="reference box row start">
      <span class="caption">{kind}</span>
      {/^https?:\/\//i.test(url) ? (
        <a class="clipped" href={url} target="_blank" rel="noreferrer">
          {text}
        </a>
      ) : (
        <span class="clipped">{text}</span>
      )}
    </p>
  );
}

const TONES: Record<ToolState | SubagentStatus, Tone> = {
  pending: "neutral",
  "approval-pending": "warn",
  "approval-denied": "bad",
  running: "info",
  success: "good",
  error: "bad",
  completed: "good",
  failed: "bad",
  stopped: "neutral",
};

/** Its children are what its subagent has said, if it has one. */
export function ToolCard({ call, children }: { call: ToolCall; children: ComponentChildren }) {
  const source = call.mcpServer ?? call.skill?.skillName;
  return (
    <section class="card box tool-card" aria-label={`Tool ${call.name}`}>
      <details>
        <summary>
          <span class="row">
            <strong class="mono">{call.name}</strong>
            {source && <Badge>{source}</Badge>}
            <span class="mono muted clipped spacer">{brief(call.input)}</span>
            <Badge tone={TONES[call.state]}>{call.state}</Badge>
          </span>
        </summary>
        <div class="stack tight">
          <Labelled label="Input" value={call.input} />
          <Labelled label="Output" value={call.output} />
          <Labelled label="Skill" value={call.skill?.body} />
        </div>
      </details>
      {call.errorText && <p class="prose tinted bad">{call.errorText}</p>}
      {call.subagent && <Subagent record={call.subagent}>{children}</Subagent>}
    </section>
  );
}

function Labelled({ label, value }: { label: string; value: unknown }) {
  if (value === undefined) return null;
  return (
    <>
      <span class="caption">{label}</span>
      <Json value={value} />
    </>
  );
}

function Subagent({ record, children }: { record: SubagentRecord; children: ComponentChildren }) {
  const { totalTokens, toolUses, durationMs } = record.usage ?? {};
  const usage = facts(
    totalTokens && count(totalTokens, "token"),
    toolUses && count(toolUses, "tool use"),
    durationMs && duration(durationMs),
  );
  return (
    <section class="subagent sunken stack tight" aria-label={`Subagent ${record.description}`}>
      <header class="row">
        <span class="caption">Subagent</span>
        <strong class="clipped">{record.description}</strong>
        <span class="hint clipped spacer">{record.status === "running" ? record.progress.at(-1) : usage}</span>
        <Badge tone={TONES[record.status]}>{record.status}</Badge>
      </header>
      {children}
    </section>
  );
}
