/** Deeper values are taken as changed, so that no state can overflow the stack. */
const MAX_DEPTH = 64;
/** The fields by which an item is found again after its list has shifted. */
const KEYS = ["id", "correlationId", "invokeId", "messageId", "name"];

type Fields = Record<string, unknown>;

export const isObject = (value: unknown): value is Fields => typeof value === "object" && value !== null;
const keyOf = (item: unknown) => (isObject(item) ? KEYS.map((key) => item[key]).find(Boolean) : undefined);

/** What was returned for an object, so that the long, unchanged part of a conversation is compared only once. */
const returnedFor = new WeakMap<object, unknown>();

/** A value equal to `next`, in which each part that `before` has too is the very object of `before`. Both are JSON. */
export function keepIdentity<Value>(before: unknown, next: Value, depth = 0): Value {
  if (before === next || !isObject(before) || !isObject(next) || depth > MAX_DEPTH) return next;
  if (Array.isArray(before) !== Array.isArray(next)) return next;
  if (returnedFor.get(next) === before) return before as Value;
  const kept =
    Array.isArray(before) && Array.isArray(next) ? keepItems(before, next, depth) : keepFields(before, next, depth);
  returnedFor.set(next, kept);
  return kept as Value;
}

function keepFields(before: Fields, next: Fields, depth: number): Fields {
  const old = new Map(Object.entries(before));
  const fields = Object.entries(next).map(
    ([key, value]) => [key, keepIdentity(old.get(key), value, depth + 1)] as const,
  );
  const isSame = fields.length === old.size && fields.every(([key, value]) => old.has(key) && old.get(key) === value);
  return isSame ? before : Object.fromEntries(fields);
}

function keepItems(before: unknown[], next: unknown[], depth: number): unknown[] {
  let byKey: Map<unknown, unknown> | undefined;
  const items = next.map((item, index) => {
    const key = keyOf(item);
    if (key === undefined || key === keyOf(before[index])) return keepIdentity(before[index], item, depth + 1);
    byKey ??= new Map(before.map((old) => [keyOf(old), old]));
    return keepIdentity(byKey.get(key), item, depth + 1);
  });
  return items.length === before.length && items.every((item, index) => item === before[index]) ? before : items;
}
