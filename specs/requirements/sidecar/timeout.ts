import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");

export const TIMEOUT_REQUIREMENTS = [
  invoke.must(
    "timeout.executing",
    "GR",
    "`timeoutMs` ends a running call with 499 `cancelled`, and the tool sees the abort.",
    "Gives `conformance-wait` a small part of the time that it needs. The answer may be 750 ms late.",
  ),
  invoke.must(
    "timeout.authorizing",
    "R",
    "`timeoutMs` ends a call at once during authorization, and the tool then never runs.",
    "Gives `conformance-held` a small part of the time that the gateway takes.",
  ),
  invoke.must(
    "timeout.never-200",
    "R",
    "A call that timed out never answers 200, even when its tool runs to the end.",
    "Gives too little time to a `conformance-wait` that ignores the abort.",
  ),
  invoke.must(
    "timeout.only-its-call",
    "G",
    "`timeoutMs` aborts that one call, and only when its time is up.",
    "Runs a short time-out between two long ones. In the table of calls, it reuses the id of calls that ended or were refused with time on their clocks.",
  ),
  invoke.must("timeout.zero", "R", "A `timeoutMs` of 0 means no time-out.", "Runs a short `conformance-wait` with it."),
  invoke.must(
    "timeout.fraction",
    "CR",
    "`timeoutMs` may be any JSON number. One with a fraction, even below 1, sets a time-out too.",
    "Gives `conformance-wait` 0.5 ms, and a time-out that is written with a fraction or an exponent.",
  ),
  invoke.must(
    "timeout.none",
    "GR",
    "A call with no time-out may take as long as its gateway and its tool do.",
    "Runs calls that take 36 s, one in authorization and one in execution. It needs `--slow`.",
  ),
  invoke.should(
    "timeout.huge",
    "U",
    "A `timeoutMs` of 2^31 or more, however large, is treated as long.",
    "Runs a short `conformance-wait` with values from 2^31 to 1e300 that overflow the usual timers.",
    "times out at once",
  ),
];
