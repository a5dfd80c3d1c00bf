import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");
const frees = (id: string, how: string) =>
  invoke.must(
    id,
    "G",
    `A call that ${how} frees its slot.`,
    "Measures how many calls fit at once, plays that ending of the table of calls, and measures again.",
  );

export const CONCURRENCY_REQUIREMENTS = [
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
