// A scenario's `values`, each of which is written out or made from an earlier one.
import type { Piece, StoredValue, ValueEdit } from "../../specs/scenario.ts";
import { isObject, type Segments } from "../core/json.ts";

/** Gives the value at an index, or nothing if there is none. It throws if an edit does not fit. */
export type Values = (index: string | number) => unknown;

export function valuesOf(stored: readonly StoredValue[] = []): Values {
  /** Only the newest of each line of versions, since all of them together can be very large. */
  const made = new Map<number, unknown>();
  return (wanted) => {
    const versions: StoredValue[] = [];
    let index = Number(wanted);
    let entry = stored[index];
    while (entry?.from !== undefined && !made.has(index)) {
      if (entry.from >= index) throw new Error("from must name an earlier value");
      versions.push(entry);
      index = entry.from;
      entry = stored[index];
    }
    let value = made.has(index) ? made.get(index) : entry?.value;
    if (versions.length === 0) return value;
    for (const { edits = [] } of versions.reverse()) value = edited(value, edits);
    made.delete(index);
    made.set(Number(wanted), value);
    return value;
  };
}

/** Values are shared, so each list or object on the way to an edit is copied, and once is enough. */
function edited(root: unknown, edits: ValueEdit[]): unknown {
  const copies = new Set<unknown>();
  function apply(old: unknown, edit: ValueEdit, [key, ...rest]: Segments): unknown {
    if (key === undefined) return edit.pieces ? joined(old, edit.pieces) : edit.value;
    const fits = Array.isArray(old) ? typeof key === "number" && key in old : isObject(old);
    if (!fits) throw new Error(`there is nothing at ${JSON.stringify(edit.path)}`);
    const copy = copies.has(old) ? Object(old) : Array.isArray(old) ? [...old] : { ...Object(old) };
    copies.add(copy);
    const value = apply(Object.hasOwn(copy, key) ? copy[key] : undefined, edit, rest);
    if (value === undefined) delete copy[key];
    // An assignment to a field named `__proto__` would be lost.
    else Object.defineProperty(copy, key, { value, enumerable: true, writable: true, configurable: true });
    return copy;
  }
  return edits.reduce((value, edit) => apply(value, edit, edit.path), root);
}

function joined(old: unknown, pieces: Piece[]): unknown {
  if (typeof old !== "string" && !Array.isArray(old)) throw new Error("pieces need a list or a text");
  // This keeps a small file from making a huge value.
  let left = old.length;
  const parts = pieces.map(({ keep, add = [] }) => {
    const part = keep ? old.slice(keep[0], keep[1]) : add;
    if (keep) left -= part.length;
    if (left < 0) throw new Error("its pieces keep more than there is");
    return part;
  });
  return typeof old === "string" ? parts.join("") : parts.flat();
}
