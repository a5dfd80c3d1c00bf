import type { ComponentChildren } from "preact";
import type { SubagentRecord, SubagentStatus, ToolCall, ToolState } from "../../../specs/conversation/index.ts";
import { Badge, type Tone } from "../ui/feedback.tsx";
import { brief, count, duration, facts } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";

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
    <section class="card tool-card" aria-label={`Tool ${call.name}`}>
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
      {call.errorText && <p class="prose failure">{call.errorText}</p>}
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
    <section class="subagent stack tight" aria-label={`Subagent ${record.description}`}>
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
