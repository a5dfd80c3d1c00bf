// What whole checks take for granted. One that fails when such a requirement does is not run, and names it.

import picomatch from "picomatch";

const CALLS = "{invoke,gateway,cancel,timeout,concurrency}.*";
const READS_THE_LOG = "{events.{invoked,progress}*,replay.!(seam),model.*,concurrency.refusal,state.change-readable}";
const CONVERSES = "conversation.!(auth|needs-text|takes-message)";

/** The checks that a glob names, and what they rely on. In a ring, the check that ran first stands. */
const FOUNDATIONS: [checks: string, ...reliesOn: string[]][] = [
  ["auth.{query,body}", "http.connection-reuse"],
  ["auth.{*-token,query-decoded,lowercase-bearer,host-header}", "auth.bearer"],
  ["auth.query-decoded", "auth.{query,wrong-token}"],
  ["{auth.*,http.{pipelined,any-headers,split-request}}", "events.headers-at-once"],
  ["auth.no-{tool-runs,call-cancelled}", "auth.near-token"],
  ["conversation.auth", "auth.{*-token,no-tool-runs}"],
  ["{routing.*,state.unknown-subsystem,invoke.exact-name,concurrency.refusal}", "cancel.unknown-id"],
  ["{invoke.unknown-tool,concurrency.refusal}", "envelope.{shape,json}"],
  ["discovery.{atomic,symlink}", "restart.stale-file"],
  ["body.strict-json", "body.malformed"],
  ["http.connection-reuse", "body.{chunked,large}"],
  ["conversation.needs-text", "cancel.needs-id", "conversation.takes-message"],
  ["conversation.any-body", "body.reaches-tool", "conversation.text-intact"],

  [
    `{${CALLS},events.invoked*,http.one-reply,body.reaches-tool}`,
    "concurrency.side-by-side",
    "gateway.holds-up-nobody",
  ],
  [`{${CALLS},events.invoked*,auth.no-*,routing.only-post-calls}`, "cancel.only-its-call", "concurrency.own-results"],
  [`{${CALLS},*.*-intact,body.reaches-tool,auth.{no,call}-*,routing.only-post-calls}`, "invoke.passes-values"],
  ["gateway.holds-up-nobody", "gateway.asked-first"],
  ["{invoke.id-conflict,timeout.only-its-call}", "invoke.conflict-harmless"],
  ["cancel.finished-call", "invoke.id-reusable"],
  ["timeout.{only-its-call,fraction,huge}", "timeout.executing"],
  ["concurrency.frees-on-cancel", "cancel.{executing,authorizing}"],
  ["concurrency.frees-on-timeout", "concurrency.frees-on-{error,refusal,denial}"],
  ["concurrency.sustained", "concurrency.frees-*"],
  ["invoke.doubles", "*.*-intact"],

  ["events.{heartbeat*,headers-at-once,prompt}", "events.stays-open"],
  ["events.heartbeat", "events.gzip"],
  ["conversation.takes-message", "events.stays-open"],
  ["events.{gzip,progress-live,no-loss,*stalled-reader}", "events.prompt"],
  [READS_THE_LOG, "events.{format,same-ids,payload-intact,last-of-name}", "replay.after-cursor"],
  ["events.{invoked,progress}*", "events.{shapes,ids-rise}"],
  ["{replay.seam,race.*}", "events.{format,same-ids}", "replay.after-cursor"],
  ["replay.after-cursor", "events.ids-rise"],
  ["events.{no-loss,*stalled-reader}", "events.{format,every-client}", "replay.seam"],
  ["events.progress", "events.invoked-on-result"],
  ["events.progress-live", "events.progress"],
  ["replay.{prompt,seam}", "events.prompt", "replay.{retains-count,unchanged}"],
  ["race.events", "events.{prompt,every-client,payload-intact,no-loss}"],
  ["race.calls", "{invoke,cancel}.*", "events.invoked-on-*", "concurrency.own-results"],
  ["race.state", "state.*"],
  ["model.sequences", "{invoke,gateway,cancel,timeout,concurrency,replay,events}.*", "auth.no-tool-runs"],

  [
    CONVERSES,
    "events.{stays-open,same-ids,payload-intact}",
    "conversation.{frames,stays-open,event-ids,preview-no-id}",
  ],
  [CONVERSES, "conversation.{takes-message,replay-equals-live}"],
  ["conversation.{prompt,seam,overlap,unknown-id,every-client,no-loss,stalled-reader}", "conversation.resume"],
  ["conversation.{seam,overlap,no-loss,stalled-reader}", "conversation.{prompt,every-client}"],
  ["conversation.stalled-reader", "events.stalled-reader"],
];

export function foundationsOf(id: string): string[] {
  return FOUNDATIONS.flatMap(([checks, ...reliesOn]) => (picomatch.isMatch(id, checks) ? reliesOn : []));
}
