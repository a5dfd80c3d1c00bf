import { useEffect, useState } from "react";
import type { RunningCall, UclError } from "ucl-conformance/client";
import { client } from "./agent.ts";
import { Button } from "./button.tsx";

export function Deploy({ call }: { call: RunningCall | undefined }) {
  const [outcome, setOutcome] = useState("");
  const [problem, setProblem] = useState("");
  const invokeId = call?.invokeId;
  const progress = call?.progress as { step: string } | undefined;

  // A reply reaches only the tab that asked, and may get lost. The event tells every tab how the last deploy ended.
  useEffect(() => {
    const stop = new AbortController();
    client
      .followEvents({
        signal: stop.signal,
        onGap: () => setOutcome(""),
        onEvent({ name, data }) {
          if (name !== "tool.invoked" || data.name !== "deploy") return;
          setOutcome(data.ok ? "Deployed" : data.cancelled ? "Cancelled" : "Failed");
          if (data.ok || data.cancelled) setProblem("");
        },
      })
      .catch((error: Error) => setProblem(error.message));
    return () => stop.abort();
  }, []);

  // Not every call ends with an event, so the last outcome goes as soon as the next deploy begins.
  useEffect(() => {
    if (!invokeId) return;
    setOutcome("");
    setProblem("");
  }, [invokeId]);

  const showError = ({ code, message }: UclError) =>
    code === "cancelled" ? setOutcome("Cancelled") : setProblem(message);
  const deploy = () => client.invoke("deploy").then(() => setOutcome("Deployed"), showError);
  const cancel = () => invokeId && client.cancel(invokeId).catch(showError);

  return (
    <section>
      <h2>Deploy</h2>
      <div className="row">
        <Button label="Deploy" disabled={!!call} onPress={deploy} />
        <Button label="Cancel" disabled={!call} onPress={cancel} />
        <span aria-live="polite">{call ? `${progress?.step ?? "Starting"}…` : outcome}</span>
        {problem && <p role="alert">{problem}</p>}
      </div>
    </section>
  );
}
