export function newToken(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Makes UUIDs: random ones, or the same ones in the same order for the same seed. `sha256` gives hex digits. */
export function idSource(sha256: (text: string) => string, seed: number | string = newToken()): () => string {
  let count = 0;
  return () => sha256(`${seed}:${count++}`).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
