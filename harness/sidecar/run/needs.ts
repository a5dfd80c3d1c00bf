import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import type { Profile } from "../../../specs/report.ts";
import { NotRun } from "../../runner/outcomes.ts";
import type { Need } from "../checks/check.ts";
import type { RunContext } from "../steps/sidecar.ts";

const FIXTURES = Object.keys(FIXTURE_TOOLS) as Fixture[];

/** What keeps these fixture tools from being used, if anything does. */
function lackOf(fixtures: Fixture[], { listedTools }: RunContext): string | undefined {
  const callable = (fixture: Fixture) => listedTools?.get(FIXTURE_TOOLS[fixture]);
  const names = (some: Fixture[]) => some.map((fixture) => FIXTURE_TOOLS[fixture]).join(" and ");
  const missing = fixtures.filter((fixture) => callable(fixture) === undefined);
  const barred = fixtures.filter((fixture) => callable(fixture) === false && fixture !== "inert");
  if (barred.length > 0) {
    return 'the fixture tools to be callable, and GET /tools lists them with guiCallable: false. pi does so for an owner that it does not know, so register them with the owner "mcp"';
  }
  if (missing.length === 0) return;
  return `${FIXTURES.some((fixture) => callable(fixture) !== undefined) ? names(missing) : "the fixture tools"} in GET /tools`;
}

/** Why a check cannot run on this sidecar with these flags, if it cannot. */
export function unmet(needs: readonly Need[], profile: Profile | undefined, run: RunContext): NotRun | undefined {
  if (needs.includes("start") && !run.launcher) return new NotRun('It needs --start "CMD".', true);
  if (needs.includes("signals") && process.platform === "win32") return new NotRun("It needs POSIX signals and files.");
  if (needs.includes("discovery") && !run.discovery) {
    return new NotRun("It needs a gui.json or a project folder as the target, or --start.");
  }
  if (needs.includes("conversation") && !run.hasConversation) {
    return new NotRun("It needs the conversation routes, which are an optional extension.", true);
  }
  const lack = lackOf(
    FIXTURES.filter((fixture) => needs.includes(fixture)),
    run,
  );
  if (lack) return new NotRun(`It needs ${lack}.`, profile === "invoke");
  const noEcho = needs.includes("safe-call") && !run.probe && lackOf(["echo"], run);
  if (noEcho) return new NotRun(`It needs ${noEcho}${noEcho.endsWith("/tools") ? ", or a --probe call" : ""}.`, true);
  if (needs.includes("heartbeat") && !run.heartbeatMs && !run.slow)
    return new NotRun("It needs --heartbeat MS or --slow.");
  if (needs.includes("slow") && !run.slow) return new NotRun("It needs --slow.");
}
