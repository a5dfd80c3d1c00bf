import { withVerdict } from "../../harness/report/verdict.ts";

/** Text that breaks out of each format, and commands that a terminal or a CI would obey. */
export const HOSTILE = [
  '</pre></details><script>window.hacked = 1</script><img src=x onerror="window.hacked = 1">',
  "````",
  "# Heading | cell ![image](http://127.0.0.1:1/x.png) [link](javascript:alert(1)) @someone `tick`",
  "::error::injected",
  " \t::add-mask::injected\r::warning::injected",
  "before ##[error]injected #\u200b#[error]injected ##vso[task.complete]",
  "\x1b[2J\x1b]0;title\x07\x9b31m \0\x08\x0b\ufffe\ud800 \u202e ]]> &amp; %0A 'quote' \"quote\" $(id)",
].join("\n");

export function check(id, status, more = {}) {
  return { id, level: status === "warn" ? "should" : "must", profile: "core", status, ...more };
}

export function report(checks, more = {}) {
  const subject = { kind: "sidecar", name: "http://127.0.0.1:4100" };
  return withVerdict({ seed: 7, durationMs: 1234, subject, checks, ...more });
}

export const FAILURE = check("auth.bearer", "fail", {
  message: "GET /health refused the token",
  requirement: "The token is accepted as `Authorization: Bearer TOKEN`.",
  expected: "200",
  actual: "403 unauthorized",
  exchanges: [{ request: "GET /health", response: '403\n\n{"ok":false}' }],
  repeat: "ucl-conformance http://127.0.0.1:4100 --only auth.bearer",
});

/** One check of each grade. */
export const MIXED = report(
  [
    check("a.passes", "pass"),
    FAILURE,
    check("a.follows", "fail", { message: FAILURE.message, sameCauseAs: FAILURE.id }),
    check("a.warns", "warn", { message: "No Cache-Control" }),
    check("a.known", "fail", { message: "Too slow", baseline: { state: "known", reason: "after the rewrite" } }),
    check("a.stale", "pass", { baseline: { state: "stale" } }),
    check("b.one", "not-run", { profile: "lifecycle", message: "Use --start." }),
    check("b.two", "not-run", { profile: "lifecycle", message: "Use --start." }),
  ],
  { filteredOut: 5 },
);

/** A report with `text` in every field that a sidecar, a file or a user can fill. */
export function reportFullOf(text) {
  const evidence = {
    message: text,
    counterexample: text,
    expected: text,
    actual: text,
    exchanges: [{ request: text, response: text }],
    breaches: [
      { scope: text, message: text, known: true },
      { scope: text, message: text, exchanges: [{ request: text, response: text }] },
      { scope: text, message: `${text}.` },
    ],
    repeat: `ucl-conformance '${text.replaceAll("'", "")}'`,
  };
  return report(
    [
      check("a.fails", "fail", evidence),
      check("a.finds", "fail", { ...evidence, findings: [{ file: text, line: 1, path: text, message: text }] }),
      check("a.warns", "warn", evidence),
      check("a.known", "fail", { ...evidence, baseline: { state: "known", reason: text } }),
      check("a.stale", "pass", { baseline: { state: "stale", reason: text } }),
      check("a.skipped", "not-run", { message: text }),
    ],
    { subject: { kind: "sidecar", name: text } },
  );
}
