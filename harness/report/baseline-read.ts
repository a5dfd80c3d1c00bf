import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { UserError } from "../../specs/user-error.ts";
import type { Baseline } from "./baseline.ts";
import { parseBaselineSource } from "./baseline-parse.ts";

/** Reads the text of a baseline. `file` names it in errors. */
export function parseBaseline(text: string, file = "baseline"): Baseline {
  return parseBaselineSource(text, file).baseline;
}

export async function readBaselineText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw new UserError(`Cannot read the baseline ${file}: ${error.message}`);
    throw new UserError(`The baseline ${file} does not exist.`, "Add --update-baseline to create it.");
  });
  if (!isUtf8(bytes)) throw new UserError(`${file} is not UTF-8 text.`, "Save it as UTF-8.");
  // The parser would take a file whose lines end in CR alone for one long comment.
  return new TextDecoder().decode(bytes).replace(/\r(?!\n)/g, "\n");
}

export async function readBaseline(file: string): Promise<Baseline> {
  return parseBaseline(await readBaselineText(file), file);
}
