// Writes every generated file. With --check it writes nothing and fails when one is stale.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { CHECK_TABLES } from "./check-tables.ts";
import { openApiFiles } from "./openapi.ts";
import { pageWith } from "./pages.ts";
import { schemaFiles } from "./schemas/generate.ts";
import { SPEC_TABLES } from "./spec-tables.ts";

const pages = [pageWith("docs/spec.md", SPEC_TABLES), pageWith("docs/architecture.md", CHECK_TABLES)];
const files = new Map([...schemaFiles(), ...openApiFiles(), ...pages]);
const changed = [...files].filter(([path, text]) => !existsSync(path) || readFileSync(path, "utf8") !== text);
const orphans = readdirSync("specs/schemas")
  .map((name) => `specs/schemas/${name}`)
  .filter((path) => !files.has(path));

if (process.argv.includes("--check")) {
  const stale = [...changed.map(([path]) => path), ...orphans];
  for (const path of stale) console.error(`${path} is stale: run npm run generate`);
  if (stale.length > 0) process.exit(1);
  console.log(`${files.size} generated files are current`);
} else {
  for (const [path, text] of changed) writeFileSync(path, text);
  for (const path of orphans) rmSync(path);
  console.log(`${changed.length} of ${files.size} generated files written`);
}
