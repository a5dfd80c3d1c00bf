import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const SAFE_CALL = "`conformance-echo`, and each `--probe` call,";

export const INVOKE_REQUIREMENTS = [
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
];
