import { chmodSync, rmSync } from "node:fs";
import { buildBrowserMock } from "./build-browser-mock.ts";
import { buildCode, buildTypes } from "./build-code.ts";
import { buildInspector } from "./build-inspector.ts";

rmSync("dist", { recursive: true, force: true });
await Promise.all([buildTypes(), buildCode(), buildBrowserMock(), buildInspector()]);
chmodSync("dist/bin/ucl-conformance.js", 0o755);
