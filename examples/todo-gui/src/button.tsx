/** A double click counts once, also when the agent answers between its clicks or the page moves under them. */
export function Button({ label, disabled, onPress }: { label: string; disabled: boolean; onPress(): void }) {
  return (
    <button type="button" disabled={disabled} onClick={({ detail: clicks }) => clicks < 2 && onPress()}>
      {label}
    </button>
  );
}
