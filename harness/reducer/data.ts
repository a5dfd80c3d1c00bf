// States and events are JSON data, so key order, prototypes and fields that are `undefined` make no difference.

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Keeps what JSON would keep. A run spends much of its time here, and this is far faster than a trip through text. */
export function copyOf<T>(value: T): T {
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(value)) copy[key] = copyOf(value[key]);
  return copy as T;
}

export function deepFreeze<T>(value: T): T {
  if (isObject(value) && !Object.isFrozen(value)) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

export interface Difference {
  path: (string | number)[];
  expected: unknown;
  actual: unknown;
}

export function firstDifference(expected: unknown, actual: unknown): Difference | undefined {
  if (Object.is(expected, actual)) return undefined;
  if (!isObject(expected) || !isObject(actual) || Array.isArray(expected) !== Array.isArray(actual)) {
    return { path: [], expected, actual };
  }
  for (const key of keysOfEither(expected, actual)) {
    const inner = firstDifference(expected[key], actual[key]);
    if (inner) return { ...inner, path: [key, ...inner.path] };
  }
  return undefined;
}

function keysOfEither(one: object, other: object): Iterable<string | number> {
  if (Array.isArray(one) && Array.isArray(other)) return (one.length > other.length ? one : other).keys();
  const keys = Object.keys(one);
  for (const key of Object.keys(other)) if (!Object.hasOwn(one, key)) keys.push(key);
  return keys;
}
