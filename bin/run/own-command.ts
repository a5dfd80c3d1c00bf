import { realpathSync } from "node:fs";
import { basename, sep } from "node:path";

/** The words that run this very program again, wherever it was found. */
export function ownCommand(): string[] {
  const script = process.argv[1] ?? "";
  const folders = script.split(sep);
  // What npx fetched for one run lies in its cache, and would not be found again by name.
  if (basename(script) !== "ucl-conformance" || folders.includes("_npx")) return ["node", realpathSync(script)];
  return folders.includes("node_modules") ? ["npx", "ucl-conformance"] : ["ucl-conformance"];
}
