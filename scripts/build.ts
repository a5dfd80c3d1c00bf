import { chmodSync, rmSync } from "node:fs";
import { execa } from "execa";

const run = execa({ preferLocal: true, stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
await run`tsc -p tsconfig.build.json`;
chmodSync("dist/bin/ucl-conformance.js", 0o755);
