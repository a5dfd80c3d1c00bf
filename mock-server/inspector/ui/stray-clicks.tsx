// A click must act once, and on what the person saw when they aimed.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** The usual limit for a double click, and about as long as it takes to notice a change. */
const SETTLE_MS = 500;

/**
 * Ignores the second click of a double click on any button, which may by then be another button, and the repeats of a
 * held Enter key. A button that is meant to be pressed in quick succession has `data-repeats`.
 */
export function ignoreRepeatedPresses(): void {
  const ignoreOn = (selector: string, event: Event) => {
    if (!(event.target as Element).closest(selector)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  const buttons = "button:not([data-repeats], [role=option])";
  addEventListener("click", (event) => event.detail > 1 && ignoreOn(buttons, event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignoreOn(`${buttons}, input, textarea:not(.code)`, event),
    true,
  );
}

/** An item of a list that changes by itself. For a moment after it has come or moved, it takes no clicks. */
export function Settling({ position, ...props }: { position: number; class: string; children: ComponentChildren }) {
  const item = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!item.current?.closest("main:hover")) return;
    item.current.animate({ pointerEvents: ["none", "none"], opacity: [0.3, 1] }, SETTLE_MS);
  }, [position]);
  return <div ref={item} {...props} />;
}
