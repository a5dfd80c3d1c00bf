export const pretty = (value: unknown) => JSON.stringify(value, null, 2) ?? "";

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** pi's tools report a mistake in a call that succeeds, as `details.error`. */
export const errorIn = (result: unknown): unknown =>
  isRecord(result) && isRecord(result.details) ? result.details.error : undefined;

const searchable = (text: string) => text.toLowerCase().replace(/\s+/g, " ").trim();

export const contains = (text: string, search: string) => searchable(text).includes(searchable(search));

const BRIEF_LENGTH = 160;
/** They are long, and tell the eye nothing. */
const ID_FIELDS = ["toolCallId", "invokeId", "correlationId"];

/** Any value as one short line. An object reads `action: create, id: 4`. */
export function brief(value: unknown): string {
  const plain = (inner: unknown) => (typeof inner === "string" ? inner : (JSON.stringify(inner) ?? ""));
  if (!isRecord(value)) return plain(value).slice(0, BRIEF_LENGTH);
  const fields = Object.entries(value).filter(([name]) => !ID_FIELDS.includes(name));
  return fields
    .map(([name, inner]) => `${name}: ${plain(inner)}`)
    .join(", ")
    .slice(0, BRIEF_LENGTH);
}

export const duration = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export const count = (n: number, one: string, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });
export const timeOfDay = (at: number) => clock.format(at);

/** Joins the facts that are known. */
export const facts = (...all: unknown[]) => all.filter(Boolean).join(" · ");

export function parseJson(text: string, what: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${what} is not valid JSON: ${(error as Error).message}`);
  }
}
