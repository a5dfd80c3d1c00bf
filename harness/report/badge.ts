import type { Report } from "../../specs/report.ts";
import { withGrade } from "./grade.ts";
import { markup } from "./markup.ts";
import { coverageOf, verdictName } from "./summary.ts";

const COLORS = { conforms: "#1a7f37", fails: "#cf222e", incomplete: "#9a6700" };
// `textLength` fits the text to this estimate, whichever font the reader has.
const LETTER_WIDTH = 6.2;
const PADDING = 7;

/** A badge claims no more than the run showed: it names the profiles, and owns up to what was excused or left out. */
function claimOf(report: Report): { text: string; color: string } {
  if (report.verdict !== "conforms") return { text: verdictName(report), color: COLORS[report.verdict] };
  const profiles = coverageOf(report).filter(({ ran }) => ran > 0);
  const ran = profiles.reduce((sum, profile) => sum + profile.ran, 0);
  const all = report.checks.length + (report.filteredOut ?? 0);
  const known = withGrade(report.checks, "known").length;
  const caveats = [ran < all && `${ran} of ${all} run`, known > 0 && `${known} known to fail`].filter(Boolean);
  const names = profiles.map(({ profile }) => profile).join(", ");
  return {
    text: `conforms: ${names}${caveats.length > 0 ? ` (${caveats.join(", ")})` : ""}`,
    color: known > 0 ? COLORS.incomplete : COLORS.conforms,
  };
}

export function toBadge(report: Report): string {
  const { text, color } = claimOf(report);
  const left = 24 + 2 * PADDING;
  const textWidth = Math.round(text.length * LETTER_WIDTH);
  const width = left + textWidth + 2 * PADDING;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img" aria-label="UCL ${text}">
  <title>UCL ${text}</title>
  <clipPath id="round"><rect width="${width}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="${width}" height="20" fill="${color}"/>
    <rect width="${left}" height="20" fill="#555"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="${PADDING}" y="14" textLength="${left - 2 * PADDING}">UCL</text>
    <text x="${left + PADDING}" y="14" textLength="${textWidth}" lengthAdjust="spacingAndGlyphs">${text}</text>
  </g>
</svg>\n`.text;
}
