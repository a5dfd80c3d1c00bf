import { chmodSync, rmSync } from "node:fs";
import { execa } from "execa";
import { buildInspector } from "./build-inspector.ts";

const run = execa({ preferLocal: true, stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
await Promise.all([run`tsc -p tsconfig.build.json`, buildInspector()]);
chmodSync("dist/bin/ucl-conformance.js", 0o755);
