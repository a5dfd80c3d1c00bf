import type { ComponentChildren, TargetedKeyboardEvent } from "preact";

interface Props<Item, Key> {
  label: string;
  items: Item[];
  keyOf: (item: Item) => Key;
  picked: Key | undefined;
  onPick: (item: Item) => void;
  children: (item: Item) => ComponentChildren;
}

/** A list that is one stop for Tab. The arrow keys, Home and End move through it. */
export function PickList<Item, Key>({ label, items, keyOf, picked, onPick, children }: Props<Item, Key>) {
  const pickedIndex = items.findIndex((item) => keyOf(item) === picked);

  function move(event: TargetedKeyboardEvent<HTMLElement>, from: number) {
    const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: items.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    const option = event.currentTarget.parentElement?.querySelectorAll("button")[to];
    option?.focus();
    option?.click();
  }

  return (
    <div role="listbox" aria-label={label}>
      {items.map((item, index) => (
        <button
          key={keyOf(item)}
          type="button"
          role="option"
          aria-selected={index === pickedIndex}
          tabIndex={index === Math.max(pickedIndex, 0) ? 0 : -1}
          onClick={() => onPick(item)}
          onKeyDown={(event) => move(event, index)}
        >
          {children(item)}
        </button>
      ))}
    </div>
  );
}
