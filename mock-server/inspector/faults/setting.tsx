import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Named {
  /** That of its control. */
  id?: string;
  label: string;
  description: string;
}

export function Setting({ id, label, description, children }: Named & { children?: ComponentChildren }) {
  return (
    <div class="setting row">
      <div class="spacer">
        <label for={id}>{label}</label>
        <p class="hint">{description}</p>
      </div>
      {children}
    </div>
  );
}

export function Switch({ isOn, onChange, ...named }: Named & { isOn: boolean; onChange(isOn: boolean): void }) {
  return (
    <Setting {...named}>
      <input id={named.id} type="checkbox" class="switch" checked={isOn} onChange={() => onChange(!isOn)} />
    </Setting>
  );
}

/** Shows the number in force, except while another is being typed. Enter sets that, and so does leaving the box. */
export function Amount({ value, onChange, ...named }: Named & { value: number; onChange(value: number): void }) {
  const [typed, setTyped] = useState<string>();
  function commit({ currentTarget: box }: { currentTarget: HTMLInputElement }) {
    // What is no number at all has an empty value too, and must not turn the fault off.
    if (typed !== undefined && !box.validity.badInput) onChange(Number(typed));
    box.value = String(value || "");
    setTyped(undefined);
  }
  return (
    <Setting {...named}>
      <input
        id={named.id}
        type="number"
        min={0}
        placeholder="Off"
        value={typed ?? (value || "")}
        onInput={(e) => setTyped(e.currentTarget.value)}
        onChange={commit}
        onBlur={commit}
      />
    </Setting>
  );
}
