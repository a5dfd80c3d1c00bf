import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const SAFE_CALL = "`conformance-echo`, or the `--probe` call,";

export const CANCEL_REQUIREMENTS = [
  core.must(
    "cancel.needs-id",
    "R",
    "A cancel without a string `invokeId` is 400 `bad_request`.",
    "Sends each value that `cancel-request.json` refuses.",
  ),
  core.must(
    "cancel.unknown-id",
    "GR",
    "A cancel of an id that is not in flight is 404 `not_found`.",
    "Cancels made-up ids, some of them awkward.",
  ),
  invoke.must(
    "cancel.finished-call",
    "R",
    "A call that has ended is no longer in flight: cancelling it is 404 `not_found`.",
    `Makes ${SAFE_CALL} and then cancels its id.`,
  ),
  invoke.must(
    "cancel.not-remembered",
    "R",
    "A cancel of an id that is not in flight does not harm a later call with that id.",
    "Cancels an id, then calls `conformance-echo` with it.",
  ),
  invoke.must(
    "cancel.executing",
    "GR",
    "A cancel during execution is answered with `{cancelled: true, invokeId}`, and the call ends with 499 `cancelled`.",
    "Cancels `conformance-wait` once it has begun, under a plain id and an awkward one.",
  ),
  invoke.must(
    "cancel.aborts-tool",
    "GR",
    "A tool that is cancelled sees the abort.",
    "Cancels `conformance-wait`, then reads `conformance-log`.",
  ),
  invoke.must(
    "cancel.authorizing",
    "R",
    "A cancel during authorization ends the call at once with 499 `cancelled`.",
    "Cancels `conformance-held`. The reply must come before the gateway would have answered.",
  ),
  invoke.must(
    "cancel.authorizing-never-runs",
    "GR",
    "A call that was cancelled during authorization never runs, even when the gateway then allows it.",
    "Cancels `conformance-held`, waits until the gateway has answered, then reads `conformance-log`.",
  ),
  invoke.must(
    "cancel.only-its-call",
    "G",
    "A cancel aborts that one call and no other.",
    "Runs three calls of one tool, whose ids begin alike, and cancels the middle one. An id in another letter case must cancel none.",
  ),
  invoke.must(
    "cancel.never-200",
    "R",
    "A cancelled call never answers 200, even when its tool runs to the end.",
    "Cancels a `conformance-wait` that ignores the abort.",
  ),
  invoke.should(
    "cancel.stubborn-tool",
    "U",
    "A cancelled call is answered at once, even when its tool ignores the abort.",
    "Cancels such a `conformance-wait`. The reply must come before the tool ends.",
    "waits for the tool",
  ),
  invoke.should(
    "cancel.client-gone",
    "R",
    "A call whose client has gone is aborted.",
    "Drops the connection of a running `conformance-wait`, and of a call in authorization, then reads `conformance-log`.",
    "lets it run",
  ),
];
