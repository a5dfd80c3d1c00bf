import { crc32 } from "node:zlib";

/** So that memory does not follow the size of the file. */
const MAX_REMEMBERED = 100_000;

/** Tells whether an SSE event has come before, with the same id and data, as it does when a client connects again. */
export function replayDetector(): (id: string | undefined, data: string) => boolean {
  const checksums = new Map<number | string, number>();
  return (id, data) => {
    if (!id) return false;
    // A piece of a line would keep all of that text alive, and a number does not.
    const key = /^[1-9]\d{0,14}$/.test(id) ? Number(id) : `#${crc32(id)}`;
    const checksum = crc32(data);
    if (checksums.get(key) === checksum) return true;
    if (checksums.size < MAX_REMEMBERED || checksums.has(key)) checksums.set(key, checksum);
    return false;
  };
}
