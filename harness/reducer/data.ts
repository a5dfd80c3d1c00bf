// States and events are JSON data, so key order, prototypes and fields that are `undefined` make no difference.

// With `for in`, V8 makes this test free. `Object.keys` and `Object.hasOwn` are both slower.
const ownsKey = Object.prototype.hasOwnProperty;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Keeps what JSON would keep. A run spends much of its time here, and this is far faster than a trip through text. */
export function copyOf<T>(value: T): T {
  if (!isObject(value)) return value;
  if (Array.isArray(value)) return value.map(copyOf) as T;
  const copy: Record<string, unknown> = {};
  for (const key in value) if (ownsKey.call(value, key)) copy[key] = copyOf(value[key]);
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
  if (Array.isArray(expected) && Array.isArray(actual)) {
    for (let index = 0; index < Math.max(expected.length, actual.length); index++) {
      const inner = firstDifference(expected[index], actual[index]);
      if (inner) return within(index, inner);
    }
    return undefined;
  }
  for (const key in expected) {
    const inner = ownsKey.call(expected, key) && firstDifference(expected[key], actual[key]);
    if (inner) return within(key, inner);
  }
  for (const key in actual) {
    const isExtra = ownsKey.call(actual, key) && !ownsKey.call(expected, key);
    const inner = isExtra && firstDifference(expected[key], actual[key]);
    if (inner) return within(key, inner);
  }
  return undefined;
}

function within(key: string | number, inner: Difference): Difference {
  return { ...inner, path: [key, ...inner.path] };
}
