import { useEffect, useState } from "preact/hooks";
import type { MockStatus } from "../../specs/control.ts";
import { command } from "./clients.ts";
import { countFaults } from "./faults/use-faults.ts";
import { Badge } from "./ui/feedback.tsx";
import { Icon } from "./ui/icon.tsx";
import { useAction } from "./ui/use-action.tsx";

const VIEWS = [
  ["traffic", "Traffic"],
  ["tools", "Tools"],
  ["state", "State"],
  ["chat", "Chat"],
  ["faults", "Faults"],
] as const;
type View = (typeof VIEWS)[number][0];

/** The view is in the URL's hash, so it survives a reload and the Back button works. */
export function useView(): View {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return VIEWS.find(([view]) => `#${view}` === hash)?.[0] ?? "traffic";
}

export function Sidebar({ view, status, isDown }: { view: View; status: MockStatus; isDown: boolean }) {
  const faults = countFaults(status);
  return (
    <aside class="sidebar">
      <div class="brand">
        <Icon name="logo" /> <span class="name">UCL mock</span>{" "}
        {status.like && <Badge tone="info">like {status.like}</Badge>}
      </div>
      <nav aria-label="Views">
        {VIEWS.map(([name, label]) => (
          <a href={`#${name}`} aria-current={name === view ? "page" : undefined}>
            <Icon name={name} /> {label}
            {name === "faults" && faults > 0 && <Badge tone="warn">{faults} on</Badge>}
          </a>
        ))}
      </nav>
      <ScenarioControls status={status} />
      <Address url={status.sidecar.url} isDown={isDown || status.down !== undefined} />
    </aside>
  );
}

function ScenarioControls({ status: { scenario, scenarios } }: { status: MockStatus }) {
  const { run, problem } = useAction();
  const reset = () => run(() => command("/api/reset", {}), "Started the scenario afresh");
  const restart = () => run(() => command("/api/restart", { keepAddress: true }), "Restarted the sidecar");
  return (
    <section class="stack tight scenario" aria-label="Mock">
      <label class="caption" for="scenario">
        Scenario
      </label>
      <select
        id="scenario"
        title={scenario.description}
        value={scenario.name}
        onChange={({ currentTarget: { value } }) => run(() => command("/api/scenario", { name: value }))}
      >
        {[...new Set([...scenarios, scenario.name])].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      {scenario.description && <p class="hint">{scenario.description}</p>}
      <div class="row">
        <button type="button" title="Start the scenario afresh" onClick={reset}>
          Reset
        </button>
        <button type="button" title="Restart the sidecar on the same port" onClick={restart}>
          Restart
        </button>
      </div>
      {problem}
    </section>
  );
}

function Address({ url, isDown }: { url: string; isDown: boolean }) {
  const { run, problem } = useAction();
  const copy = () => run(() => navigator.clipboard.writeText(url), "Copied the sidecar's URL");
  const label = "Copy the sidecar's URL, with its token";
  return (
    <>
      <p class="address">
        <span class={isDown ? "dot bad" : "dot good"} />
        <span class="spacer">{isDown ? "Offline" : new URL(url).host}</span>
        <button type="button" class="quiet" title={label} aria-label={label} onClick={copy}>
          <Icon name="copy" />
        </button>
      </p>
      {problem}
    </>
  );
}
