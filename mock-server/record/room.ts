// Keeps a recording within what the mock takes, and so bounds the recorder's memory too.
import { withoutStrings } from "../core/json.ts";
import { MAX_MIB } from "../node/scenario-file.ts";
import type { Layout, Tree } from "./layout.ts";

const MAX_BYTES = MAX_MIB * 1024 * 1024 - 1024;
/** The mock needs over 1 KB of memory to read each. */
const MAX_VALUES = 1_000_000;
/** Recording stops at this share, which leaves room for the calls that have ended and are yet to be added. */
const NEARLY = 0.95;
/** That of the deepest place at which a part is added: an outcome in a sequence. */
const INDENT = " ".repeat(12);

export const SIZE_LIMIT = `${MAX_MIB} MiB or ${MAX_VALUES.toLocaleString("en")} values`;

export function createRoom(layout: Layout, onFull: () => void) {
  let [bytes, values] = [0, 0];
  let refused = false;

  function take(tree: Tree, times: number, upTo: number): boolean {
    const text = `,\n${INDENT}${[...layout(tree, INDENT)].join("")}`;
    const moreBytes = times * Buffer.byteLength(text);
    // One of these comes before each value.
    const marks = withoutStrings(text).match(/,?\n|[,[{]/g);
    const moreValues = times * (marks?.length ?? 0);
    const needed = Math.max((bytes + moreBytes) / MAX_BYTES, (values + moreValues) / MAX_VALUES);
    if (needed > NEARLY) onFull();
    if (needed > upTo) return false;
    bytes += moreBytes;
    values += moreValues;
    return true;
  }

  return {
    /** For a part that a call will need, before that call is added. */
    reserve: (tree: Tree) => take(tree, 1, NEARLY),
    /** After one refusal it takes nothing more, so that the recording has no gaps. */
    take(tree: Tree, times = 1): boolean {
      refused ||= !take(tree, times, 1);
      return !refused;
    },
  };
}

export type Room = ReturnType<typeof createRoom>;
