import { readFileSync, statSync } from "node:fs";
import { jsonSyntaxError } from "../../specs/json-syntax.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";

const MAX_BYTES = 64 * 1024;

/** A discovery file as it was found. Its fields are not yet judged. */
export interface Discovery {
  path: string;
  text: string;
  mode: number;
  fields: Record<string, unknown>;
}

export function readDiscovery(path: string): Discovery {
  const hint = "Start the sidecar so that it writes the file anew, or pass its URL.";
  const { text, mode } = readSmallFile(path, hint);
  try {
    return { path, text, mode, fields: Object(JSON.parse(text)) };
  } catch {
    const line = text.trim() === "" ? "" : `:${jsonSyntaxError(text)?.line ?? 1}`;
    const cause = text.trim() === "" ? "is empty" : "is not JSON in UTF-8";
    throw new UserError(`${path}${line}: the discovery file ${cause}.`, hint);
  }
}

function readSmallFile(path: string, hint: string): { text: string; mode: number } {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KiB`);
    return { text: new TextDecoder().decode(readFileSync(path)), mode: stats.mode & 0o777 };
  } catch (error) {
    throw new UserError(`Cannot read the discovery file ${path}: ${messageOf(error)}.`, hint);
  }
}
