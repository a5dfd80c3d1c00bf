import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");

export const HEALTH_REQUIREMENTS = [
  core.must(
    "health.shape",
    "G",
    "`GET /health` is 200 with `healthy: true` and a string `sessionId`.",
    "Validates the result against `health.json`. It also judges every such reply that another check receives.",
  ),
  core.must(
    "health.session-id",
    "C",
    "`sessionId` is the same in `/health` and, unless it is null there, in `/state`.",
    "Reads both, and again if the session changed in between.",
  ),
  invoke.must(
    "health.after-use",
    "CG",
    "Health, tools and state keep their shapes, unique names and one `sessionId` after calls have run and failed.",
    "Asks every route after each ending in the table of calls, which takes every error path of the fixture tools. Then it repeats those checks of `core`.",
  ),
];
