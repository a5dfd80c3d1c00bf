import { createHash, randomBytes, randomUUID } from "node:crypto";

/** Makes UUIDs: random ones, or the same ones in the same order for the same seed. */
export function idSource(seed: number | undefined): () => string {
  if (seed === undefined) return () => randomUUID();
  let count = 0;
  return () =>
    createHash("sha256")
      .update(`${seed}:${count++}`)
      .digest("hex")
      .replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

export function newToken(): string {
  return randomBytes(24).toString("hex");
}
