import type { ComponentChildren } from "preact";
import {
  DISRUPTIONS,
  type Disruption,
  FAULT_KINDS,
  type FaultStep,
  type Faults,
  type MockStatus,
} from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Button } from "../ui/controls.tsx";
import { Toolbar } from "../ui/feedback.tsx";
import { count, duration, facts } from "../ui/format.ts";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { RouteErrors } from "./route-errors.tsx";
import { Amount, Setting, Switch } from "./setting.tsx";
import { ALL_OFF, useFaults } from "./use-faults.ts";

const TIMELINE = { id: "timeline", label: "Play its faults", description: "Its events and messages play either way." };
const KEEP = { id: "keep", label: "Keep the state", description: "It comes back with its state and its conversation." };

export function FaultsView({ status }: { status: MockStatus }) {
  const { faults, set, problem } = useFaults(status);
  return (
    <>
      <Toolbar title="Faults">
        <span class="hint spacer">They hit every client, this page included. Yours overrule the scenario's.</span>
        <Button label="Turn all off" onClick={() => set(ALL_OFF)} />
      </Toolbar>
      {problem}
      <div class="pane padded sunken">
        <div class="cards">
          <Group title="Until turned off">
            {Object.entries(FAULT_KINDS).map(([name, { type, ...kind }]) => {
              const value = faults[name as keyof Faults];
              if (type === "routes") return null;
              const change = (next: boolean | number) => set({ [name]: next });
              if (type === "number") return <Amount id={name} {...kind} value={Number(value ?? 0)} onChange={change} />;
              return <Switch id={name} {...kind} isOn={Boolean(value)} onChange={change} />;
            })}
          </Group>
          <Group title={FAULT_KINDS.errors.label}>
            <RouteErrors errors={status.faults.errors ?? []} />
          </Group>
          {status.timeline.steps.length > 0 && (
            <Group title="The scenario's timeline">
              <Switch {...TIMELINE} isOn={Boolean(faults.timeline)} onChange={(timeline) => set({ timeline })} />
              {status.timeline.steps.map((step) => (
                <Setting label={timingOf(step)} description={effectOf(step)} />
              ))}
            </Group>
          )}
          <Disruptions />
          <Outage isDown={status.down !== undefined} />
        </div>
      </div>
    </>
  );
}

function timingOf({ atMs = 0, everyMs, times }: FaultStep): string {
  const start = atMs !== everyMs && `${duration(atMs)} after the start`;
  return facts(everyMs && `Every ${duration(everyMs)}`, start, times !== 1 && times && count(times, "time"));
}

function effectOf({ faults, disrupt }: FaultStep): string {
  const labels = Object.entries(faults ?? {}).flatMap(([name, value]) =>
    value ? FAULT_KINDS[name as keyof Faults].label : [],
  );
  return facts(disrupt && DISRUPTIONS[disrupt].label, faults && `Sets the faults to: ${labels.join(", ") || "none"}`);
}

function Disruptions() {
  const { run, problem } = useAction();
  const trigger = (disruption: Disruption) =>
    run(() => command("/api/disrupt", { disruption }), `Triggered: ${DISRUPTIONS[disruption].label}`);
  return (
    <Group title="Once">
      {Object.entries(DISRUPTIONS).map(([name, kind]) => (
        <Setting {...kind}>
          <Button label="Trigger" aria-label={`Trigger: ${kind.label}`} onClick={() => trigger(name as Disruption)} />
        </Setting>
      ))}
      {problem}
    </Group>
  );
}

function Outage({ isDown }: { isDown: boolean }) {
  const [keepState, setKeepState] = useKept("keep state", true);
  const { run, problem } = useAction();
  const stop = (crash?: true) => run(() => command("/api/stop", { crash }));
  const start = () => run(() => command("/api/start", { keepAddress: true, keepState }));
  return (
    <Group title="The sidecar">
      <Setting label="Take it down" description="A crash breaks every connection, and sends nothing.">
        <Button label="Stop" aria-disabled={isDown} onClick={() => stop()} />
        <Button label="Crash" aria-disabled={isDown} onClick={() => stop(true)} />
      </Setting>
      <Setting label="Bring it back" description="A new session, on the same port and with the same token.">
        <Button label="Start" aria-disabled={!isDown} onClick={start} />
      </Setting>
      <Switch {...KEEP} isOn={keepState} onChange={setKeepState} />
      {problem}
    </Group>
  );
}

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card box" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
