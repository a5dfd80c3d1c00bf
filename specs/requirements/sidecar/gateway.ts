import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");

export const GATEWAY_REQUIREMENTS = [
  invoke.must(
    "gateway.asked-first",
    "C",
    "The gateway is asked about every call, and the tool waits for its answer.",
    "Reads `conformance-log` after an ordinary call, and while the gateway holds `conformance-held`.",
  ),
  invoke.must(
    "gateway.denial",
    "C",
    "A denial is 403 `permission_denied`, with the gateway's reason as `error`.",
    "Calls `conformance-denied`.",
  ),
  invoke.must(
    "gateway.denied-never-runs",
    "C",
    "A tool that the gateway denied never runs.",
    "Calls `conformance-denied`, then reads `conformance-log` after a later call.",
  ),
  invoke.must(
    "gateway.holds-up-nobody",
    "R",
    "A call that waits for the gateway holds up no other request, and no other call.",
    "Uses every route, and makes calls that the gateway allows and denies, while it holds `conformance-held`.",
  ),
];
