import type { ComponentChildren } from "preact";
import { useErrorBoundary, useState } from "preact/hooks";
import { Button } from "./controls.tsx";
import { count, pretty } from "./format.ts";

const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;
const COLOURED_LENGTH = 10_000;
const SHOWN_LENGTH = 100_000;

/** For a key, a string, and any other value. */
const colourOf = (token: string) => (token.endsWith(":") ? "info" : token.startsWith('"') ? "good" : "warn");

/** Shows a string as it is, and any other value as JSON. */
export function Json({ value }: { value: unknown }) {
  const text = typeof value === "string" ? value : pretty(value);
  const [shown, setShown] = useState(SHOWN_LENGTH);
  const isColoured = typeof value !== "string" && text.length <= COLOURED_LENGTH;
  return (
    <pre class="json">
      {isColoured ? text.split("\n").map((line) => <Line text={line} />) : text.slice(0, shown)}
      {text.length > shown && (
        <Button
          label={`Show ${count(text.length - shown, "more character")}`}
          class="more"
          onClick={() => setShown(Infinity)}
        />
      )}
    </pre>
  );
}

export function FoldedJson({ title, value }: { title: string; value: unknown }) {
  return (
    <details>
      <summary>{title}</summary>
      <Json value={value} />
    </details>
  );
}

/** A scenario can send any shape. What cannot be drawn is shown as JSON, and harms nothing around it. */
export function OrJson({ value, children }: { value: unknown; children: ComponentChildren }) {
  const [error] = useErrorBoundary();
  return error ? <Json value={value} /> : children;
}

/** A line that wraps stays inside its indent. */
function Line({ text }: { text: string }) {
  const hang = text.search(/\S/) + 2;
  return (
    <span style={{ paddingLeft: `${hang}ch`, textIndent: `-${hang}ch` }}>
      {text.split(TOKEN).map((piece, index) => (index % 2 ? <span class={colourOf(piece)}>{piece}</span> : piece))}
    </span>
  );
}
