import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import type { Profile } from "../../../specs/report.ts";
import { NotRun } from "../../runner/outcomes.ts";
import type { Need } from "../checks/check.ts";
import type { RunContext } from "../steps/sidecar.ts";

export type Offer = Omit<RunContext, "planned"> & { hasConversation: boolean };

const isFixture = (need: Need): need is Fixture => need in FIXTURE_TOOLS;

/** Why a check cannot run on this sidecar with these flags, if it cannot. */
export function unmet(needs: readonly Need[], profile: Profile, offer: Offer): NotRun | undefined {
  const listed = (fixture: Fixture) => offer.listedTools?.has(FIXTURE_TOOLS[fixture]);
  if (needs.includes("start") && !offer.launcher) return new NotRun('It needs --start "CMD".', true);
  if (needs.includes("signals") && process.platform === "win32") return new NotRun("It needs POSIX signals and files.");
  if (needs.includes("discovery") && !offer.discovery) {
    return new NotRun("It needs a gui.json or a project folder as the target, or --start.");
  }
  if (needs.includes("conversation") && !offer.hasConversation) {
    return new NotRun("It needs the conversation routes, which are an optional extension.", true);
  }
  const missing = needs.filter(isFixture).filter((fixture) => !listed(fixture));
  if (missing.length > 0) {
    const some = (Object.keys(FIXTURE_TOOLS) as Fixture[]).some(listed);
    const tools = some ? missing.map((fixture) => FIXTURE_TOOLS[fixture]).join(" and ") : "the fixture tools";
    return new NotRun(`It needs ${tools} in GET /tools.`, profile === "invoke");
  }
  if (needs.includes("safe-call") && !listed("echo") && !offer.probe) {
    return new NotRun("It needs the fixture tools in GET /tools, or a --probe call.", true);
  }
  if (needs.includes("heartbeat") && !offer.heartbeatMs && !offer.slow)
    return new NotRun("It needs --heartbeat MS or --slow.");
}
