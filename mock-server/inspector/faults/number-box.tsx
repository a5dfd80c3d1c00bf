import { useState } from "preact/hooks";

/** Shows the number in force, except while another is being typed. Enter sets that, and so does leaving the box. */
export function NumberBox({ id, value, onChange }: { id: string; value: number; onChange: (value: number) => void }) {
  const [typed, setTyped] = useState<string>();
  function commit(box: HTMLInputElement) {
    // What is no number at all has an empty value too, and must not turn the fault off.
    if (typed !== undefined && !box.validity.badInput) onChange(Number(typed));
    box.value = String(value || "");
    setTyped(undefined);
  }
  return (
    <input
      id={id}
      type="number"
      min={0}
      placeholder="Off"
      value={typed ?? (value || "")}
      onInput={(e) => setTyped(e.currentTarget.value)}
      onChange={(e) => commit(e.currentTarget)}
      onBlur={(e) => commit(e.currentTarget)}
    />
  );
}
