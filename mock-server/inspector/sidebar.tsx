import type { MockStatus } from "../../specs/control.ts";
import { command } from "./clients.ts";
import { countFaults } from "./faults/use-faults.ts";
import { Button, Select } from "./ui/controls.tsx";
import { Badge } from "./ui/feedback.tsx";
import { Icon } from "./ui/icon.tsx";
import { useAction } from "./ui/use-action.tsx";

const VIEWS = { traffic: "Traffic", tools: "Tools", state: "State", chat: "Chat", faults: "Faults" };
type View = keyof typeof VIEWS;
const NAMES = Object.keys(VIEWS) as View[];

/** The view is in the URL's hash, so it survives a reload and the Back button works. */
export const currentView = () => NAMES.find((name) => `#${name}` === location.hash) ?? "traffic";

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
    <aside class="sidebar sunken column">
      <div class="brand row tight">
        <Icon name="logo" /> <strong class="wide-only end">UCL mock</strong>{" "}
        {like && <Badge tone="info">like {like}</Badge>}
      </div>
      <nav class="column" aria-label="Views">
        {NAMES.map((name) => (
          <a href={`#${name}`} class="tab row" aria-current={name === view ? "page" : undefined}>
            <Icon name={name} /> {VIEWS[name]}
            {name === "faults" && faults > 0 && <Badge tone="warn">{faults} on</Badge>}
          </a>
        ))}
      </nav>
      <section class="stack tight scenario" aria-label="Mock">
        <label class="caption" for="scenario">
          Scenario
        </label>
        <Select id="scenario" title={scenario.description} value={scenario.name} onChange={choose}>
          {[...new Set([...scenarios, scenario.name])].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
        {scenario.description && <p class="hint wide-only">{scenario.description}</p>}
        <div class="row">
          <Button label="Reset" title="Start the scenario afresh" onClick={reset} />
          <Button label="Restart" title="Restart the sidecar on the same port" onClick={restart} />
        </div>
        {problem}
      </section>
      <p class="row hint mono">
        <span class={isOffline ? "dot bad" : "dot good"} />
        <span class="spacer">{isOffline ? "Offline" : new URL(sidecar.url).host}</span>
        <Button icon="copy" label="Copy the sidecar's URL, with its token" onClick={copy} />
      </p>
    </aside>
  );
}
