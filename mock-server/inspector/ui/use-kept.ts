import { useLayoutEffect, useReducer } from "preact/hooks";

const STORAGE_KEY = "ucl-inspector";
const kept = new Map<string, unknown>();
const changes = new EventTarget();

/** A browser may forbid storage, or have no room left. The page then forgets on a reload, and works all the same. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch {}
}

withStorage((storage) => {
  for (const [key, value] of JSON.parse(storage.getItem(STORAGE_KEY) ?? "[]")) kept.set(key, value);
});
addEventListener("pagehide", () => withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify([...kept]))));

export function keep(key: string, value: unknown): void {
  kept.set(key, value);
  changes.dispatchEvent(new Event(key));
}

/** `useState` for what a person typed or chose. It outlives its component and a reload, so it must be plain JSON. */
export function useKept<Value>(key: string, initial: Value) {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => {
    changes.addEventListener(key, redraw);
    return () => changes.removeEventListener(key, redraw);
  }, [key]);

  const read = () => (kept.has(key) ? (kept.get(key) as Value) : initial);
  const write = (next: Value | ((current: Value) => Value)) =>
    keep(key, next instanceof Function ? next(read()) : next);
  return [read(), write] as const;
}
