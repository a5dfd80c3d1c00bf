import { clip, type Span } from "../runner/outcomes.ts";
import type { Secrets } from "../runner/secrets.ts";
import { REAL_TIME } from "../runner/time.ts";

const KEPT_CHARACTERS = 2 * 1024 * 1024;
/** A stack trace has what matters at its top in some languages, and at its bottom in others. */
const SHOWN = { first: 8, last: 12, characters: 240 };
/** How much of each end is searched for secrets, and so can be shown. */
const READ = 100_000;
const CREDENTIAL = /((?:session|token)["']?\s*[=:]\s*["']?|bearer\s+)[\w%.~+/=-]{6,}/gi;

/** The start and the end of what a process has printed, and when each piece came. */
export class Printed {
  private readonly head: { at: number; text: string; isError: boolean }[] = [];
  private tail: typeof this.head = [];
  private older: typeof this.head = [];
  private length = 0;

  add(text: string, isError: boolean): void {
    const part = Math.floor(this.length / KEPT_CHARACTERS);
    this.length += text.length;
    (part === 0 ? this.head : this.tail).push({ at: REAL_TIME.now(), text, isError });
    if (part > 0 && Math.floor(this.length / KEPT_CHARACTERS) > part) [this.older, this.tail] = [this.tail, []];
  }

  /** Its standard output, and its standard error. They are kept apart so that a flood of one cannot bury the other. */
  during([from, to]: Span = [0, Number.POSITIVE_INFINITY]): string[] {
    const pieces = [...this.head, ...this.older, ...this.tail].filter(({ at }) => at >= from && at <= to);
    const textOf = (wanted: boolean) => pieces.map(({ text, isError }) => (isError === wanted ? text : "")).join("");
    return [textOf(false), textOf(true)];
  }

  text(): string {
    return this.during().join("\n");
  }
}

/** Output as a report shows it. The process may have printed a token that it never published. */
export function excerptOf(output: string, secrets: Secrets): string[] {
  const ends = output.length > 2 * READ ? `${output.slice(0, READ)}…${output.slice(-READ)}` : output;
  // Before lines are cut, which could split a secret.
  const hidden = secrets.hide(ends).replace(CREDENTIAL, "$1[token]");
  const lines = hidden.split(/\r?\n/).filter((line) => line.trim());
  const over = lines.length - SHOWN.first - SHOWN.last;
  if (over > 1) lines.splice(SHOWN.first, over, "… (more lines)");
  return lines.map((line) => clip(line, SHOWN.characters));
}
