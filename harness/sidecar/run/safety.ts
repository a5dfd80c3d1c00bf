import { isDeepStrictEqual } from "node:util";
import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { toolPath } from "../steps/calls.ts";
import { ABSENT_TOOL } from "../steps/routes.ts";
import type { RunContext } from "../steps/sidecar.ts";
import type { Request } from "../wire/request.ts";

const FIXTURE_PATHS = new Set(Object.values(FIXTURE_TOOLS).map(toolPath));

/** Stands behind every check, so that not even a mistake in one can call a real tool. */
export function refuseRealCalls({ listedTools, probe }: RunContext, { path, json }: Request): void {
  if (!path.startsWith("/tools/") || FIXTURE_PATHS.has(path) || path.startsWith(toolPath(ABSENT_TOOL))) return;
  if (probe && path === toolPath(probe.tool) && isDeepStrictEqual(json?.args, probe.args)) return;
  if (listedTools && ![...listedTools.keys()].some((name) => path === toolPath(name))) return;
  throw new Error(`a check tried to call ${path}, which may be a real tool`);
}
