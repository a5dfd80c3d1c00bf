import type { Approval, MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Badge } from "../ui/feedback.tsx";
import { brief } from "../ui/format.ts";
import { Json } from "../ui/json.tsx";
import { OrJson } from "../ui/or-json.tsx";
import { useSettling } from "../ui/stray-clicks.ts";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { QuestionPrompt } from "./question-prompt.tsx";

/** What the agent's user would be asked, and the holds. It stands above every view. */
export function Prompts({ approvals, questions, holds }: MockStatus) {
  const held = [...new Set(holds.map(({ name }) => name))];
  return (
    <section class="prompts" aria-label="Waiting for you" aria-live="polite">
      {approvals.map((approval, index) => (
        <ApprovalPrompt key={approval.id} approval={approval} position={index} />
      ))}
      {questions.map((pending, index) => (
        <OrJson key={pending.id} value={pending}>
          <QuestionPrompt pending={pending} position={approvals.length + index} />
        </OrJson>
      ))}
      {held.map((name, index) => (
        <HoldPrompt key={name} name={name} position={approvals.length + questions.length + index} />
      ))}
    </section>
  );
}

function HoldPrompt({ name, position }: { name: string; position: number }) {
  const prompt = useSettling<HTMLElement>(position);
  const { run, problem } = useAction();
  return (
    <article ref={prompt} class="prompt" aria-label={`Hold ${name}`}>
      <div class="row">
        <Badge tone="warn">Hold</Badge>
        <strong class="mono clipped spacer">{name}</strong>
        <button type="button" class="primary" onClick={() => run(() => command("/api/holds/release", { name }))}>
          Release
        </button>
      </div>
      {problem}
    </article>
  );
}

function ApprovalPrompt({ approval: { id, tool, args, at }, position }: { approval: Approval; position: number }) {
  const prompt = useSettling<HTMLElement>(position);
  const [reason, setReason] = useKept(`reason for ${id} ${at}`, "");
  const { run, problem } = useAction();
  const decide = (allow: boolean) =>
    run(() => command("/api/approvals/:id", { allow, reason: reason || undefined }, id));
  return (
    <article ref={prompt} class="prompt" aria-label={`Approval for ${tool}`}>
      <div class="row">
        <Badge tone="warn">Approval</Badge>
        <details class="spacer">
          <summary class="clipped">
            <strong class="mono">{tool}</strong> <span class="mono muted">{brief(args)}</span>
          </summary>
          <Json value={args} />
        </details>
        <input
          aria-label="Reason for a denial"
          placeholder="Reason, if denied"
          value={reason}
          onInput={(e) => setReason(e.currentTarget.value)}
        />
        <button type="button" onClick={() => decide(false)}>
          Deny
        </button>
        <button type="button" class="primary" onClick={() => decide(true)}>
          Allow
        </button>
      </div>
      {problem}
    </article>
  );
}
