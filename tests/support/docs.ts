import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./cli.ts";

/** The fenced blocks of one language in a Markdown file, whose path is given from the repository's root. */
export function codeBlocks(file, language) {
  const blocks = readFileSync(join(ROOT, file), "utf8").matchAll(/^```(\w*)[^\n]*\n(.*?)^```$/gms);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}
