import { count, pretty } from "./format.ts";

const TOKEN = /("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/;
const COLOURED_LENGTH = 10_000;
const SHOWN_LENGTH = 100_000;

const kindOf = (token: string) => (token.endsWith(":") ? "key" : token.startsWith('"') ? "string" : "literal");

/** Shows a string as it is, and any other value as JSON. */
export function Json({ value }: { value: unknown }) {
  const text = typeof value === "string" ? value : pretty(value);
  const isColoured = typeof value !== "string" && text.length <= COLOURED_LENGTH;
  return (
    <pre class="json">
      {isColoured ? text.split("\n").map((line) => <Line text={line} />) : text.slice(0, SHOWN_LENGTH)}
      {text.length > SHOWN_LENGTH && <i class="muted"> … {count(text.length - SHOWN_LENGTH, "more character")}</i>}
    </pre>
  );
}

/** A line that wraps stays inside its indent. */
function Line({ text }: { text: string }) {
  const hang = text.search(/\S/) + 2;
  return (
    <span class="line" style={{ paddingLeft: `${hang}ch`, textIndent: `-${hang}ch` }}>
      {text.split(TOKEN).map((piece, index) => (index % 2 ? <span class={kindOf(piece)}>{piece}</span> : piece))}
    </span>
  );
}
