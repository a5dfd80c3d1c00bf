import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { DISRUPTIONS, type Disruption, FAULT_KINDS, type Faults } from "../../../specs/control.ts";
import { command } from "../clients.ts";
import { Problem } from "../ui/feedback.tsx";
import { useAction } from "../ui/use-action.ts";
import { RouteErrors } from "./route-errors.tsx";

const isOn = (value: Faults[keyof Faults]) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

export const countFaults = (faults: Faults) => Object.values(faults).filter(isOn).length;

export function FaultsView({ inForce }: { inForce: Faults }) {
  // Each request replaces all faults, so a second change must build on the first before the mock has confirmed it.
  const [faults, setFaults] = useState(inForce);
  const [happened, setHappened] = useState<string>();
  useEffect(() => setFaults(inForce), [JSON.stringify(inForce)]);
  const { run, error } = useAction();

  async function replace(next: Faults) {
    setFaults(next);
    if (!(await run(() => command("/api/faults", next)))) setFaults(inForce);
  }
  const disrupt = (name: string) =>
    run(() => command("/api/disrupt", { disruption: name as Disruption }).then(() => setHappened(name)));

  return (
    <>
      <header class="toolbar">
        <h1>Faults</h1>
        <span class="hint spacer">They hit every client of the sidecar, the other views of this page included.</span>
        <button type="button" onClick={() => replace({})}>
          Turn all off
        </button>
      </header>
      <Problem error={error} />
      <div class="pane padded">
        <div class="cards">
          <Group title="Until turned off">
            {Object.entries(FAULT_KINDS).map(([name, { type, ...kind }]) => {
              const value = faults[name as keyof Faults];
              const set = (value: unknown) => replace({ ...faults, [name]: value || undefined });
              if (type === "routes") return null;
              return (
                <Setting id={name} {...kind}>
                  {type === "number" ? (
                    <NumberBox id={name} value={Number(value ?? 0)} onChange={set} />
                  ) : (
                    <input
                      id={name}
                      type="checkbox"
                      class="switch"
                      checked={isOn(value)}
                      onChange={() => set(!value)}
                    />
                  )}
                </Setting>
              );
            })}
          </Group>
          <Group title={FAULT_KINDS.errors.label}>
            <RouteErrors errors={faults.errors ?? []} onChange={(errors) => replace({ ...faults, errors })} />
          </Group>
          <Group title="Once">
            {Object.entries(DISRUPTIONS).map(([name, kind]) => (
              <Setting {...kind}>
                <span class="hint" role="status">
                  {happened === name && "Done"}
                </span>
                <button type="button" aria-label={`Trigger: ${kind.label}`} onClick={() => disrupt(name)}>
                  Trigger
                </button>
              </Setting>
            ))}
          </Group>
        </div>
      </div>
    </>
  );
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

/** Holds its own text, so that a redraw does not undo what is being typed. */
function NumberBox({ id, value, onChange }: { id: string; value: number; onChange: (value: number) => void }) {
  const [text, setText] = useState("");
  useEffect(() => setText(value ? String(value) : ""), [value]);
  return (
    <input
      id={id}
      type="number"
      min={0}
      placeholder="Off"
      value={text}
      onInput={(e) => setText(e.currentTarget.value)}
      onChange={({ currentTarget: box }) => box.reportValidity() && onChange(Number(box.value))}
    />
  );
}
