// Writes events and states to be read at a glance: `a@1` is turn a with seq 1, and braces hold whatever is not plain.
import { inspect } from "node:util";
import type { AdapterEmit } from "../../specs/conversation/index.ts";
import { firstDifference, isObject } from "./data.ts";
import { type Kind, PLAIN, payloadOf } from "./plain.ts";

const MAX_ITEMS = 14;
const MAX_VALUE_LENGTH = 300;

export function showValue(value: unknown): string {
  const text = inspect(value, {
    depth: 8,
    breakLength: Infinity,
    compact: true,
    maxArrayLength: 6,
    maxStringLength: 80,
  });
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

function showId(id: unknown): string {
  return typeof id === "string" && /^[\w.-]+$/.test(id) ? id : showValue(id);
}

function showItem(kind: Kind, item: unknown): string {
  if (!isObject(item)) return showValue(item);
  const { id, messageId, seq, ...fields } = item;
  const unusual = Object.entries(fields).filter(([key, value]) => firstDifference(PLAIN[kind][key], value));
  const names = {
    turn: seq === undefined ? showId(id) : `${showId(id)}@${showValue(seq)}`,
    notice: `notice(${showId(id)})`,
    preview: `preview(${showId(messageId)})`,
    snapshot: "snapshot",
    result: "result",
  };
  return names[kind] + (unusual.length > 0 ? ` ${showValue(Object.fromEntries(unusual))}` : "");
}

function showList<Item>(items: Item[], show: (item: Item) => string): string {
  if (items.length <= MAX_ITEMS) return items.map(show).join(", ");
  return `${showList(items.slice(0, 4), show)}, … ${items.length - 8} more …, ${showList(items.slice(-4), show)}`;
}

export function showEvents(events: AdapterEmit[]): string {
  return showList(events, (event) => showItem(event.kind, payloadOf(event))) || "no events";
}

/** Shows a `ViewState`, a `LiveState` or some fields of either. */
export function showState(state: object): string {
  const pieces = Object.entries(state).map(([field, value]) => {
    if (value === undefined) return "";
    if (field === "view") return showState(value);
    if (field === "snapshot" || field === "result") return showItem(field, value);
    const kind = (["turn", "notice", "preview"] as const).find((kind) => field === `${kind}s`);
    return kind && Array.isArray(value)
      ? showList(value, (item) => showItem(kind, item))
      : `${field}: ${showValue(value)}`;
  });
  return pieces.filter(Boolean).join("; ") || "nothing";
}
