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
import { count, duration, facts } from "../ui/format.ts";
import { useAction } from "../ui/use-action.tsx";
import { useKept } from "../ui/use-kept.ts";
import { NumberBox } from "./number-box.tsx";
import { RouteErrors } from "./route-errors.tsx";
import { ALL_OFF, useFaults } from "./use-faults.ts";

export function FaultsView({ status }: { status: MockStatus }) {
  const { faults, set, problem } = useFaults(status);
  return (
    <>
      <header class="toolbar row wraps">
        <h1>Faults</h1>
        <span class="hint spacer">They hit every client, this page included. Yours overrule the scenario's.</span>
        <button type="button" onClick={() => set(ALL_OFF)}>
          Turn all off
        </button>
      </header>
      {problem}
      <div class="pane padded">
        <div class="cards">
          <Group title="Until turned off">
            {Object.entries(FAULT_KINDS).map(([name, { type, ...kind }]) => {
              const value = faults[name as keyof Faults];
              if (type === "routes") return null;
              return (
                <Setting id={name} {...kind}>
                  {type === "number" ? (
                    <NumberBox id={name} value={Number(value ?? 0)} onChange={(number) => set({ [name]: number })} />
                  ) : (
                    <Switch id={name} isOn={Boolean(value)} onChange={(isOn) => set({ [name]: isOn })} />
                  )}
                </Setting>
              );
            })}
          </Group>
          <Group title={FAULT_KINDS.errors.label}>
            <RouteErrors errors={status.faults.errors ?? []} />
          </Group>
          {status.timeline.steps.length > 0 && (
            <Group title="The scenario's timeline">
              <Setting id="timeline" label="Play its faults" description="Its events and messages play either way.">
                <Switch id="timeline" isOn={Boolean(faults.timeline)} onChange={(timeline) => set({ timeline })} />
              </Setting>
              {status.timeline.steps.map((step) => (
                <Setting label={timingOf(step)} description={effectOf(step)} />
              ))}
            </Group>
          )}
          <Group title="Once">
            <Disruptions />
          </Group>
          <Group title="The sidecar">
            <Outage isDown={status.down !== undefined} />
          </Group>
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
    <>
      {Object.entries(DISRUPTIONS).map(([name, kind]) => (
        <Setting {...kind}>
          <button type="button" aria-label={`Trigger: ${kind.label}`} onClick={() => trigger(name as Disruption)}>
            Trigger
          </button>
        </Setting>
      ))}
      {problem}
    </>
  );
}

function Outage({ isDown }: { isDown: boolean }) {
  const [keepState, setKeepState] = useKept("keep state", true);
  const { run, problem } = useAction();
  const button = (label: string, disabled: boolean, act: () => Promise<unknown>) => (
    <button type="button" aria-disabled={disabled} onClick={() => run(act)}>
      {label}
    </button>
  );
  return (
    <>
      <Setting label="Take it down" description="A crash breaks every connection, and sends nothing.">
        {button("Stop", isDown, () => command("/api/stop", {}))}
        {button("Crash", isDown, () => command("/api/stop", { crash: true }))}
      </Setting>
      <Setting label="Bring it back" description="A new session, on the same port and with the same token.">
        {button("Start", !isDown, () => command("/api/start", { keepAddress: true, keepState }))}
      </Setting>
      <Setting id="keepState" label="Keep the state" description="It comes back with its state and its conversation.">
        <Switch id="keepState" isOn={keepState} onChange={setKeepState} />
      </Setting>
      {problem}
    </>
  );
}

function Switch({ id, isOn, onChange }: { id: string; isOn: boolean; onChange(isOn: boolean): void }) {
  return <input id={id} type="checkbox" class="switch" checked={isOn} onChange={() => onChange(!isOn)} />;
}

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <header class="row">
        <h2>{title}</h2>
      </header>
      {children}
    </section>
  );
}

function Setting(props: { id?: string; label: string; description: string; children?: ComponentChildren }) {
  return (
    <div class="setting row">
      <div class="spacer">
        <label for={props.id}>{props.label}</label>
        <p class="hint">{props.description}</p>
      </div>
      {props.children}
    </div>
  );
}
