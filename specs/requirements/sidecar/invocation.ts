import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const SAFE_CALL = "`conformance-echo`, and each `--probe` call,";

const frees = (id: string, how: string) =>
  invoke.must(
    id,
    "G",
    `A call that ${how} frees its slot.`,
    "Measures how many calls fit at once, plays that ending of the table of calls, and measures again.",
  );

export const INVOCATION_REQUIREMENTS = [
  core.must(
    "invoke.unknown-tool",
    "G",
    "A call of an unknown tool is 404 `not_invocable`.",
    "Calls a made-up name, and names that every object inherits unless the catalogue lists them.",
  ),
  invoke.must(
    "invoke.exact-name",
    "G",
    "A name that is almost a tool's is an unknown tool.",
    "Calls `conformance-echo` in capitals, cut short, extended, and with a line break, a NUL or a space.",
  ),
  invoke.must(
    "invoke.not-callable",
    "G",
    "A call of a tool listed with `guiCallable: false` is 404 `not_invocable`, and the tool does not run.",
    "Calls `conformance-inert`, then reads `conformance-log`.",
  ),
  invoke.must(
    "invoke.result-shape",
    "CG",
    "The result of a call that succeeds is `{toolCallId, invokeId, content, details?, terminate?}`.",
    `Makes ${SAFE_CALL} and validates the result against \`invoke-result.json\`. It also judges every such reply that another check receives.`,
  ),
  invoke.must(
    "invoke.runs-once",
    "G",
    "One call runs its tool once.",
    "Calls `conformance-echo` twice with the same arguments, and reads `conformance-log` after each.",
  ),
  invoke.must(
    "invoke.absent-args",
    "R",
    "Absent `args` counts as `{}`.",
    "Without `args`, `conformance-denied` must reach the gateway and `conformance-echo` must lack its `text`.",
  ),
  invoke.must(
    "invoke.args-not-object",
    "R",
    "`args` that is not an object, `null` included, is 400 `invalid_args`.",
    "Sends `null`, an array, a string, a number and a boolean, also to a tool that requires no argument.",
  ),
  invoke.must(
    "invoke.args-required",
    "R",
    "`args` that lacks a required field is 400 `invalid_args`, and the tool does not run.",
    "Leaves out each required field of each fixture tool, then reads `conformance-log`. A field that is there but empty must do.",
  ),
  invoke.must(
    "invoke.args-type",
    "R",
    "`args` with an object where a string belongs is 400 `invalid_args`, and the tool does not run.",
    "Sends an object as `text`, then reads `conformance-log`. Also as the optional `key`, if the schema lists that.",
  ),
  invoke.must(
    "invoke.passes-values",
    "CG",
    "Arguments reach the tool unchanged, and so does its result reach the caller.",
    "Echoes text that is empty, padded, long, multi-byte, or full of control characters and of what JSON, HTML and URLs escape.",
  ),
  invoke.should(
    "invoke.doubles",
    "U",
    "A double comes back unchanged, to its last digit.",
    "Sends doubles that need 17 digits, and the smallest there are, through `conformance-emit` and `conformance-set-state`.",
  ),
  invoke.must(
    "invoke.terminate",
    "CG",
    "A result's `terminate` is passed on, and is not set otherwise.",
    "Calls `conformance-echo` with `terminate` true, false and absent.",
  ),
  invoke.must(
    "invoke.tool-call-id",
    "CG",
    "`toolCallId` is new for every call.",
    `Repeats ${SAFE_CALL} with one \`invokeId\` and with none.`,
  ),
  invoke.must(
    "invoke.id-echoed",
    "G",
    "A given `invokeId` comes back in the result.",
    `Makes ${SAFE_CALL} with plain, long and awkward ids.`,
  ),
  invoke.must(
    "invoke.id-assigned",
    "G",
    "Without an `invokeId`, the result still carries one.",
    "Makes the echo and each `--probe` call without one. Several such calls of `conformance-wait` at once must not conflict, and one is cancelled by the id in its progress.",
  ),
  invoke.must(
    "invoke.tool-error",
    "G",
    "A tool that throws is 500 `tool_error`.",
    "Calls `conformance-fail` with awkward messages, and with ones that read like a cancel or a denial.",
  ),
  invoke.must(
    "invoke.id-conflict",
    "R",
    "An `invokeId` that is in flight is 409 `invoke_conflict`, and the second call does not run.",
    "Reuses the id of a call that is executing, and of one that the gateway holds.",
  ),
  invoke.must(
    "invoke.conflict-harmless",
    "R",
    "A conflict leaves the first call unharmed: it goes on, keeps its id and can be cancelled.",
    "Causes a conflict with a call in each phase, closes its connection, and then cancels the first call.",
  ),
  invoke.must(
    "invoke.id-reusable",
    "R",
    "An `invokeId` is free again once its call has ended, however it ended.",
    "After each cell of the table of calls, it starts another call under the same id.",
  ),
  invoke.must(
    "invoke.id-outlives-tool",
    "GR",
    "When a cancelled tool ends late, a new call under the same `invokeId` is unharmed and can still be cancelled.",
    "After each cell of the table of calls, another call takes the id. It is cancelled when the tool, the gateway and the connection of the first are done.",
  ),
  invoke.must(
    "invoke.needs-no-stream",
    "CG",
    "A call depends on no stream: it runs with none open, and goes on when one opens or closes.",
    "With no other stream open, it opens and closes each stream beside a call in authorization and one that is executing.",
  ),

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
    "Makes `conformance-echo`, or the `--probe` call, and then cancels its id.",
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

  invoke.must(
    "concurrency.side-by-side",
    "G",
    "At least four calls run side by side.",
    "Has `conformance-log` answer while three `conformance-wait` calls are running.",
  ),
  invoke.must(
    "concurrency.own-results",
    "G",
    "Each of several calls at once gets its own result.",
    "Makes four calls at a time that end in another order than they began.",
  ),
  invoke.must(
    "concurrency.routes-answer",
    "G",
    "The other routes answer while calls are running, even with every slot taken.",
    "Fills the slots, then uses every route.",
  ),
  invoke.must(
    "concurrency.refusal",
    "G",
    "A call refused for load is 429 `rate_limited`. Its tool does not run, and it has no `tool.invoked`.",
    "Starts calls one by one until one is refused. It is not run when 65 fit.",
  ),
  invoke.should(
    "concurrency.limit",
    "G",
    "There is a limit on calls at once, of 64 at most.",
    "Starts calls one by one, up to 65. After the table of calls no more may fit than before, one in authorization included.",
  ),
  frees("concurrency.frees-on-result", "ends with a result"),
  frees("concurrency.frees-on-error", "ends with its tool throwing"),
  frees("concurrency.frees-on-denial", "the gateway denies"),
  frees("concurrency.frees-on-refusal", "is refused for its tool, its arguments or its id"),
  frees("concurrency.frees-on-cancel", "is cancelled, during authorization or execution,"),
  frees("concurrency.frees-on-timeout", "times out, during authorization or execution,"),
  frees("concurrency.frees-on-disconnect", "has lost its client, and has then ended,"),
  invoke.must(
    "concurrency.sustained",
    "G",
    "The sidecar is as able after many calls as before them.",
    "Makes 300 calls (3,000 under `--slow`), each with its own result and `toolCallId`, then measures how many fit at once.",
  ),
];
