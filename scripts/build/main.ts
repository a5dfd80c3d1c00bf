import { rmSync } from "node:fs";
import { buildBrowserMock, buildInspector } from "./browser.ts";
import { buildModules, buildTypes, buildValidators } from "./node.ts";

rmSync("dist", { recursive: true, force: true });
await Promise.all([buildTypes(), buildModules(), buildBrowserMock(), buildInspector(), buildValidators()]);
