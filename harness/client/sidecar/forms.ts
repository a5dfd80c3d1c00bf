export interface SseEvent {
  /** Previews and `server-close` have none. */
  id?: number;
  name: string;
  data: unknown;
  form?: Form;
}

interface Fields {
  id: string[];
  event: string;
  data: string;
  value: unknown;
}

const ended = (lines: string[], ending = "\n") => [...lines, ""].map((line) => line + ending).join("");
const usual = ({ id, event, data }: Fields) => [...id, event, data];
const spread = (value: unknown) =>
  JSON.stringify(value, null, 1)
    .split("\n")
    .map((line) => `data: ${line}`);

/** The ways in which the SSE standard lets a sidecar write one event. */
const FORMS = {
  plain: (fields) => ended(usual(fields)),
  CRLF: (fields) => ended(usual(fields), "\r\n"),
  CR: (fields) => ended(usual(fields), "\r"),
  "mixed line endings": ({ id, event, data }) => `${[...id, event].join("\r")}\n${data}\r\n\n`,
  "no space after the colon": (fields) => ended(usual(fields).map((line) => line.replace(": ", ":"))),
  "several data lines": ({ id, event, value }) => ended([...id, event, ...spread(value)]),
  "empty data lines": ({ id, event, data }) => ended([...id, event, "data:", data, "data"]),
  "data first": ({ id, event, data }) => ended([data, event, ...id]),
  "a retry field": (fields) => ended(["retry: 500"]) + ended([...usual(fields), "retry: 500"]),
  "unknown fields": (fields) => ended([...usual(fields), "database: 1", "events: other", "identity: 0", "flag"]),
  "comments before it": (fields) => ended([": ping"]) + ended([":", ":data: {}"]) + ended(usual(fields)),
  "comments inside it": (fields) => ended([...usual(fields).flatMap((line) => [": ping", line]), ": event: other"]),
  "empty lines before it": (fields) => `\n\n\n${ended(usual(fields))}`,
} satisfies Record<string, (fields: Fields) => string>;

export type Form = keyof typeof FORMS;
export const FORM_NAMES = Object.keys(FORMS) as Form[];

export function bytesOf({ id, name, data, form = "plain" }: SseEvent): Buffer {
  const fields = {
    id: id === undefined ? [] : [`id: ${id}`],
    event: `event: ${name}`,
    data: `data: ${JSON.stringify(data)}`,
    value: data,
  };
  return Buffer.from(FORMS[form](fields));
}

export function nameOf({ id, name, form = "plain" }: SseEvent): string {
  const notes = [...(id === undefined ? [] : [`id ${id}`]), ...(form === "plain" ? [] : [form])];
  return notes.length > 0 ? `${name} (${notes.join(", ")})` : name;
}
