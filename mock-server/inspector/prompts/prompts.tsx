import type { Approval, MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Button, Input } from "../ui/controls.tsx";
import { Badge } from "../ui/feedback.tsx";
import { brief } from "../ui/format.ts";
import { Json, OrJson } from "../ui/json.tsx";
import { Settling } from "../ui/stray-clicks.tsx";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { QuestionPrompt } from "./question-prompt.tsx";

/** What the agent's user would be asked, and the holds. It stands above every view. */
export function Prompts({ approvals, questions, holds }: MockStatus) {
  const held = [...new Set(holds.map(({ name }) => name))];
  const prompts = [
    ...approvals.map((approval) => <ApprovalPrompt key={approval.id} {...approval} />),
    ...questions.map((pending) => (
      <OrJson key={pending.id} value={pending}>
        <QuestionPrompt {...pending} />
      </OrJson>
    )),
    ...held.map((name) => <HoldPrompt key={name} name={name} />),
  ];
  return (
    <section class="prompts" aria-label="Waiting for you" aria-live="polite">
      {prompts.map((prompt, position) => (
        <Settling key={prompt.key} position={position} class="prompt">
          {prompt}
        </Settling>
      ))}
    </section>
  );
}

function HoldPrompt({ name }: { name: string }) {
  const { run, problem } = useAction();
  return (
    <article class="row wraps" aria-label={`Hold ${name}`}>
      <Badge tone="warn">Hold</Badge>
      <strong class="mono clipped spacer">{name}</strong>
      <Button label="Release" class="primary" onClick={() => run(() => command("/api/holds/release", { name }))} />
      {problem}
    </article>
  );
}

function ApprovalPrompt({ id, tool, args, at }: Approval) {
  const [reason, setReason] = useKept(`reason for ${id} ${at}`, "");
  const { run, problem } = useAction();
  const decide = (allow: boolean) =>
    run(() => command("/api/approvals/:id", { allow, reason: reason || undefined }, id));
  return (
    <article class="row wraps" aria-label={`Approval for ${tool}`}>
      <Badge tone="warn">Approval</Badge>
      <details class="spacer">
        <summary class="clipped">
          <strong class="mono">{tool}</strong> <span class="mono muted">{brief(args)}</span>
        </summary>
        <Json value={args} />
      </details>
      <Input label="Reason for a denial" placeholder="Reason, if denied" value={reason} onChange={setReason} />
      <Button label="Deny" onClick={() => decide(false)} />
      <Button label="Allow" class="primary" onClick={() => decide(true)} />
      {problem}
    </article>
  );
}
