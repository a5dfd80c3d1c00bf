import { useState } from "preact/hooks";
import type { GuiStateSnapshot } from "../../../specs/protocol/contract.ts";
import { sidecar } from "../clients.ts";
import { StreamProblem } from "../ui/feedback.tsx";
import { useFollow } from "../ui/use-follow.ts";
import { StateCard } from "./state-card.tsx";

const KEYS = ["todos", "goal", "plan", "approvalMode", "workflow", "teammates", "swarm"] as const;

export function StateView() {
  const [state, setState] = useState<GuiStateSnapshot>();
  const connection = useFollow((options) => sidecar.followState({ ...options, onState: setState }));
  return (
    <>
      <header class="toolbar row wraps">
        <h1>State</h1>
        <span class="hint">What GET /state answers now. An edit sends the usual events.</span>
      </header>
      <StreamProblem connection={connection} />
      <div class="pane padded">
        <div class="cards">{state && KEYS.map((key) => <StateCard key={key} name={key} value={state[key]} />)}</div>
      </div>
    </>
  );
}
