import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "./cli.ts";

/** The fenced blocks of one language in a Markdown file, whose path is given from the repository's root. */
export function codeBlocks(file, language) {
  const blocks = readFileSync(join(ROOT, file), "utf8").matchAll(/^```(\w*)[^\n]*\n(.*?)^```$/gms);
  return [...blocks].filter((block) => block[1] === language).map((block) => block[2]);
}

/** A scratch project in which the package, as it is built, and these of its dependencies can be imported. */
export function consumerProject(...dependencies) {
  const folder = scratchFolder();
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/ucl-conformance"), "junction");
  for (const name of dependencies)
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name), "junction");
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}
