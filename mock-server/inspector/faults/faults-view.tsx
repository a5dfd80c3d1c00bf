import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { DISRUPTIONS, type Disruption, FAULT_KINDS, type Faults, type MockStatus } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Problem } from "../ui/feedback.tsx";
import { useAction } from "../ui/use-action.ts";
import { useKept } from "../ui/use-kept.ts";
import { NumberBox } from "./number-box.tsx";
import { RouteErrors } from "./route-errors.tsx";
import { ALL_OFF, useFaults } from "./use-faults.ts";

const DONE_SHOWN_MS = 3000;

export function FaultsView({ status: { faults: inForce, down } }: { status: MockStatus }) {
  const { faults, set, error } = useFaults(inForce);
  return (
    <>
      <header class="toolbar">
        <h1>Faults</h1>
        <span class="hint spacer">They hit every client, this page included. Yours overrule the scenario's.</span>
        <button type="button" onClick={() => set(ALL_OFF)}>
          Turn all off
        </button>
      </header>
      <Problem error={error} />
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
            <RouteErrors errors={inForce.errors ?? []} />
          </Group>
          <Group title="Once">
            <Disruptions />
          </Group>
          <Group title="The sidecar">
            <Outage isDown={down !== undefined} />
          </Group>
        </div>
      </div>
    </>
  );
}

function Disruptions() {
  const [done, setDone] = useState<string>();
  const { run, error } = useAction();
  useEffect(() => {
    const timer = setTimeout(() => setDone(undefined), DONE_SHOWN_MS);
    return () => clearTimeout(timer);
  }, [done]);
  async function disrupt(name: string) {
    setDone(undefined);
    if (await run(() => command("/api/disrupt", { disruption: name as Disruption }))) setDone(name);
  }
  return (
    <>
      {Object.entries(DISRUPTIONS).map(([name, kind]) => (
        <Setting {...kind}>
          <span class="hint" role="status">
            {done === name && "Done"}
          </span>
          <button type="button" aria-label={`Trigger: ${kind.label}`} onClick={() => disrupt(name)}>
            Trigger
          </button>
        </Setting>
      ))}
      <Problem error={error} />
    </>
  );
}

function Outage({ isDown }: { isDown: boolean }) {
  const [keepState, setKeepState] = useKept("keep state", true);
  const { run, error } = useAction();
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
      <Problem error={error} />
    </>
  );
}

function Switch({ id, isOn, onChange }: { id: string; isOn: boolean; onChange(isOn: boolean): void }) {
  return <input id={id} type="checkbox" class="switch" checked={isOn} onChange={() => onChange(!isOn)} />;
}

function Group({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      {children}
    </section>
  );
}

function Setting(props: { id?: string; label: string; description: string; children: ComponentChildren }) {
  return (
    <div class="setting">
      <div class="spacer">
        <label for={props.id}>{props.label}</label>
        <p class="hint">{props.description}</p>
      </div>
      {props.children}
    </div>
  );
}
