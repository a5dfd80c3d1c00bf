import { createHash } from "node:crypto";
import type { CheckResult, Report, Subject } from "../../specs/report.ts";
import { baselineNote, type Detail, evidenceOf, repeatOf } from "./details.ts";
import { BY_URGENCY, GRADES, type Grade, gradeOf, headline, problemsOf, withGrade } from "./grade.ts";
import { SCRIPT } from "./html-script.ts";
import { STYLE } from "./html-style.ts";
import { Markup, markup } from "./markup.ts";
import { type Coverage, countsOf, coverageOf, runFacts, tally, verdictNotes } from "./summary.ts";
import { failsRun } from "./verdict.ts";

const POLICY = [
  "default-src 'none'",
  "style-src 'unsafe-inline'",
  "img-src data:",
  `script-src 'sha256-${createHash("sha256").update(SCRIPT).digest("base64")}'`,
].join("; ");

/** A requirement's text has no markup but `code`. */
function withCode(text: string): Markup {
  return markup`${text.split("`").map((part, index) => (index % 2 ? markup`<code>${part}</code>` : part))}`;
}

function row(label: string, content: Markup | string | undefined): Markup | undefined {
  return content ? markup`<dt>${label}</dt><dd>${content}</dd>` : undefined;
}

function detailRow({ label, lines }: Detail): Markup | undefined {
  return lines.length > 0 ? row(label, markup`<pre class="${label}">${lines.join("\n")}</pre>`) : undefined;
}

/** No report holds the token. A command can do without one only if it finds it in a discovery file. */
function needsToken(command: string, subject: Subject | undefined): boolean {
  const namesUrl = subject?.kind === "sidecar" && /^https?:/.test(subject.name) && command.includes(subject.name);
  return namesUrl || command.includes("UCL_TOKEN");
}

function repeatRow(command: string | undefined, subject: Subject | undefined): Markup | undefined {
  if (!command) return undefined;
  const note =
    needsToken(command, subject) && markup`<small>Set <code>UCL_TOKEN</code> to the sidecar's token first.</small>`;
  const probeNote =
    command.includes("UCL_PROBE") &&
    markup`<small>Set <code>UCL_PROBE</code> to the value of --probe first, and any numbered one to the next.</small>`;
  return row(
    "repeat",
    markup`<pre>${command}</pre><button type="button" class="copy">Copy</button>${note}${probeNote}`,
  );
}

/** A report can come from a file, so nothing but base64 gets into the address. */
function picture(png: string | undefined): Markup | undefined {
  if (!png || /[^A-Za-z0-9+/=]/.test(png)) return undefined;
  return markup`<img alt="The page when the check failed" src="data:image/png;base64,${png}">`;
}

/** The choices of the filter that show a check. A warning that fails the run is among the failures too. */
function filtersOf(check: CheckResult, strict: boolean | undefined): Grade[] {
  const grade = gradeOf(check);
  return grade === "warn" && failsRun(check, strict) ? ["fail", grade] : [grade];
}

function links(ids: readonly string[]): Markup | undefined {
  return ids.length > 0 ? markup`${ids.map((id) => markup`<a href="#${id}">${id}</a> `)}` : undefined;
}

/** What a closed check says beside its id. */
function gist(check: CheckResult, showsCause: boolean): Markup | string {
  if (check.sameCauseAs && !showsCause) return `Same cause as ${check.sameCauseAs}`;
  return headline(check) || markup`<span class="gist">${withCode(check.requirement ?? "")}</span>`;
}

/** `alsoBroke` is given for a check that shows a cause, which starts open. */
function checkElement(check: CheckResult, { strict, subject }: Report, alsoBroke?: string[]): Markup {
  const grade = gradeOf(check);
  const sameCause = alsoBroke ?? (check.sameCauseAs ? [check.sameCauseAs] : []);
  const rows = [
    row("problem", !alsoBroke && check.sameCauseAs ? check.message : undefined),
    row("requirement", check.requirement && withCode(check.requirement)),
    row("baseline", baselineNote(check)),
    evidenceOf(check).map(detailRow),
    row("screenshot", picture(check.screenshot)),
    row("same cause", links(sameCause)),
    row("held up by", links(check.heldUpBy ? [check.heldUpBy] : [])),
    repeatRow(repeatOf(check), subject),
  ];
  return markup`<details class="check ${grade}" id="${check.id}" data-filters="${filtersOf(check, strict).join(" ")}"${alsoBroke && markup` open`}>
<summary><span class="label">${GRADES[grade].label}</span><span class="id">${check.id}</span>
<span class="message">${gist(check, Boolean(alsoBroke))}</span><span class="kind">${check.level.toUpperCase()} · ${check.profile}</span></summary>
<dl>${rows}</dl></details>\n`;
}

function coverageCard({ profile, checks, ran }: Coverage): Markup {
  const counts = countsOf(checks);
  return markup`<li><h2>${profile} <small>${ran} of ${checks.length} ran</small></h2>
<div class="bar" aria-hidden="true">${counts.map(({ grade, count }) => markup`<i class="${grade}" style="flex:${count}"></i>`)}</div>
<p>${counts.map(({ grade, phrase }) => markup`<span class="${grade}">${phrase}</span> `)}</p></li>\n`;
}

function filterBar({ checks, strict }: Report): Markup {
  const phrases = new Map(countsOf(checks).map(({ grade, phrase }) => [grade, phrase]));
  const failing = checks.filter((check) => filtersOf(check, strict).includes("fail"));
  if (failing.some(({ status }) => status === "warn")) phrases.set("fail", `${failing.length} failed under --strict`);
  const choice = (value: string, text: string | undefined) =>
    text &&
    markup`<label class="${value}"><input type="radio" name="grade" value="${value}"${!value && markup` checked`}>${text}</label>`;
  return markup`<form role="search" autocomplete="off">
<input type="search" name="words" placeholder="Filter by id, profile or text" aria-label="Filter the checks">
<div role="radiogroup" aria-label="Result">${choice("", `All ${checks.length}`)}${BY_URGENCY.map((grade) => choice(grade, phrases.get(grade)))}</div>
</form>`;
}

function results(report: Report): Markup {
  const { checks } = report;
  const problems = problemsOf(checks);
  const causes = new Map(problems.map(({ check, alsoBroke }) => [check.id, alsoBroke]));
  const causesFirst = [...problems.map(({ check }) => check), ...checks.filter(({ id }) => !causes.has(id))];
  const ordered = BY_URGENCY.flatMap((grade) => withGrade(causesFirst, grade));
  return markup`<main>
<ul class="coverage" aria-label="Coverage by profile">${coverageOf(report).map(coverageCard)}</ul>
${filterBar(report)}
<section aria-label="Checks">
${ordered.map((check) => checkElement(check, report, causes.get(check.id)))}<p id="nothing" role="status" hidden>No check matches.</p>
</section>
</main>
<script>${new Markup(SCRIPT)}</script>`;
}

/** One page that needs nothing else, and may load nothing else. */
export function toHtml(report: Report): string {
  const { checks, verdict, subject } = report;
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>UCL conformance: ${verdict}</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<header class="${verdict}">
<p class="about">UCL conformance${subject && markup` of <code>${subject.name}</code>`} · ${runFacts(report)}</p>
<h1>${verdict}</h1>
<p class="tally">${tally(report)}</p>
<p class="notes">${verdictNotes(report).join(" ")}</p>
</header>
${checks.length > 0 && results(report)}
</body>
</html>\n`.text;
}
