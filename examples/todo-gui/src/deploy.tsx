import { useState } from "react";
import type { RunningCall } from "ucl-conformance/client";
import { client } from "./agent.ts";

export function Deploy({ call }: { call: RunningCall | undefined }) {
  const [outcome, setOutcome] = useState("");
  const showError = (error: Error) => setOutcome(error.message);
  const progress = call?.progress as { step: string } | undefined;
  return (
    <section>
      <h2>Deploy</h2>
      {call ? (
        <button type="button" onClick={() => client.cancel(call.invokeId).catch(showError)}>
          Cancel
        </button>
      ) : (
        <button type="button" onClick={() => client.invoke("deploy").then(() => setOutcome("Deployed"), showError)}>
          Deploy
        </button>
      )}
      <span aria-live="polite">{call ? `${progress?.step ?? "Starting"}…` : outcome}</span>
    </section>
  );
}
