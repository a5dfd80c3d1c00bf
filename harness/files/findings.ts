import type { CheckResult, Finding } from "../../specs/report.ts";
import type { FileRuleId } from "../../specs/requirements/validate.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { jsonPath } from "../../specs/validator.ts";
import { plural } from "../text/words.ts";

export type Segments = (string | number)[];

/** A JSON value in a file. */
export interface Place {
  file: string;
  /** The line on which a path of the whole JSON text stands. */
  lineOf(path: Segments): number;
  path: Segments;
}

export function within(place: Place, ...path: Segments): Place {
  return { ...place, path: [...place.path, ...path] };
}

export function lineAt({ lineOf, path }: Place): number {
  return lineOf(path);
}

/** How many findings a rule lists. Further ones are counted, so that memory does not follow the size of a file. */
const MAX_LISTED = { must: 10_000, should: 100 };

/** What each rule has found, over all files. */
export class Findings {
  readonly #rules = new Map(
    VALIDATE_REQUIREMENTS.map(({ id, level }) => [id, { level, applied: false, count: 0, listed: [] as Finding[] }]),
  );

  /** Notes that these rules had something to judge. */
  apply(...ids: FileRuleId[]): void {
    for (const id of ids) this.#rule(id).applied = true;
  }

  add(id: FileRuleId, finding: Finding | (() => Finding)): void {
    const rule = this.#rule(id);
    rule.applied = true;
    if (++rule.count <= MAX_LISTED[rule.level]) rule.listed.push(typeof finding === "function" ? finding() : finding);
  }

  addAt(id: FileRuleId, place: Place, message: string): void {
    this.add(id, () => ({ file: place.file, line: lineAt(place), path: jsonPath(place.path), message }));
  }

  outcome(id: FileRuleId, files: readonly string[]): Pick<CheckResult, "status" | "message" | "findings"> {
    const { level, applied, count, listed } = this.#rule(id);
    if (!applied) return { status: "not-run", message: "No file was of the kind that this judges." };
    if (count === 0) return { status: "pass" };
    const findings = listed.toSorted(
      (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0),
    );
    const unlisted = count > listed.length ? `, of which ${listed.length} are listed` : "";
    return { status: level === "must" ? "fail" : "warn", message: `${plural(count, "finding")}${unlisted}.`, findings };
  }

  #rule(id: FileRuleId) {
    const rule = this.#rules.get(id);
    if (!rule) throw new Error(`no rule has the id ${id}`);
    return rule;
  }
}
