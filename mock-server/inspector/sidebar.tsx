import { useEffect, useState } from "preact/hooks";
import type { MockStatus } from "../../specs/control.ts";
import { command } from "./clients.ts";
import { countFaults } from "./faults/use-faults.ts";
import { Badge } from "./ui/feedback.tsx";
import { Icon, IconButton } from "./ui/icon.tsx";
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
  const { scenario, scenarios, sidecar, like } = status;
  const isOffline = isDown || status.down !== undefined;
  const { run, problem } = useAction();
  const choose = (name: string) => run(() => command("/api/scenario", { name }));
  const reset = () => run(() => command("/api/reset", {}), "Started the scenario afresh");
  const restart = () => run(() => command("/api/restart", { keepAddress: true }), "Restarted the sidecar");
  const copy = () => run(() => navigator.clipboard.writeText(sidecar.url), "Copied the sidecar's URL");
  return (
    <aside class="sidebar column">
      <div class="brand row">
        <Icon name="logo" /> <strong class="name">UCL mock</strong> {like && <Badge tone="info">like {like}</Badge>}
      </div>
      <nav aria-label="Views">
        {VIEWS.map(([name, label]) => (
          <a href={`#${name}`} class="row" aria-current={name === view ? "page" : undefined}>
            <Icon name={name} /> {label}
            {name === "faults" && faults > 0 && <Badge tone="warn">{faults} on</Badge>}
          </a>
        ))}
      </nav>
      <section class="stack tight scenario" aria-label="Mock">
        <label class="caption" for="scenario">
          Scenario
        </label>
        <select
          id="scenario"
          title={scenario.description}
          value={scenario.name}
          onChange={(e) => choose(e.currentTarget.value)}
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
      <p class="address row">
        <span class={isOffline ? "dot bad" : "dot good"} />
        <span class="spacer">{isOffline ? "Offline" : new URL(sidecar.url).host}</span>
        <IconButton icon="copy" label="Copy the sidecar's URL, with its token" onClick={copy} />
      </p>
    </aside>
  );
}
