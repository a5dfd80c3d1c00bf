import type { Breach, Finding } from "../../specs/report.ts";
import { VALIDATE_REQUIREMENTS } from "../../specs/requirements/validate.ts";
import { jsonPath } from "../../specs/validator.ts";
import { NotRun, Violation } from "../runner/outcomes.ts";
import { plural } from "../text/words.ts";
import { portablePath } from "./names.ts";

type Segments = (string | number)[];

/** A JSON text in a file. */
export interface Source {
  file: string;
  findings: Findings;
  /** The line on which a path of the text stands. */
  lineOf(path: Segments): number;
}

/** A value in a JSON text. */
export class Place {
  constructor(
    private readonly source: Source,
    private readonly path: Segments = [],
  ) {}

  get line(): number {
    return this.source.lineOf(this.path);
  }

  at(...path: Segments): Place {
    return new Place(this.source, [...this.path, ...path]);
  }

  /** `about` names the thing at fault, such as a call. Without it, that is the field, in whichever frame. */
  breaks(id: string, message: string, about = jsonPath(this.path).replace(/\[\d+\]/g, "[]")): void {
    const { file, findings } = this.source;
    findings.addLazily(id, file, about, () => ({ file, line: this.line, path: jsonPath(this.path), message }));
  }
}

/** How many findings a rule lists. Further ones are counted, so that memory does not follow the size of a file. */
const MAX_LISTED = { must: 10_000, should: 100 };

/** Past so many places, a rule fails as a whole. */
const MAX_SCOPES = 1000;

/** What each rule has found, over all files. */
export class Findings {
  readonly #rules = new Map(
    VALIDATE_REQUIREMENTS.map(({ id, level }) => [
      id,
      { level, applied: false, count: 0, listed: [] as Finding[], breaches: new Map<string, Breach>() },
    ]),
  );
  readonly #portablePaths = new Map<string, string>();

  /** Notes that these rules had something to judge. */
  apply(...ids: string[]): void {
    for (const id of ids) this.#rule(id).applied = true;
  }

  add(id: string, finding: Finding): void {
    const { file, line, path } = finding;
    this.addLazily(id, file, path ?? (line === undefined ? undefined : `line ${line}`), () => finding);
  }

  /** Makes the finding only if it will be shown. The file and `about` are its scope in a baseline. */
  addLazily(id: string, file: string, about: string | undefined, make: () => Finding): void {
    const rule = this.#rule(id);
    rule.applied = true;
    if (++rule.count <= MAX_LISTED[rule.level]) rule.listed.push(make());
    const scope = [this.#portable(file), ...(about ? [about] : [])].join(": ");
    if (rule.breaches.size > MAX_SCOPES || rule.breaches.has(scope)) return;
    const finding = make();
    rule.breaches.set(scope, { scope, message: finding.message, finding });
  }

  /** Throws what a rule has found, in the order of `files`. */
  expectNone(id: string, files: readonly string[]): void {
    const { applied, count, listed, breaches } = this.#rule(id);
    if (!applied) throw new NotRun("No file was of the kind that this judges.");
    if (count === 0) return;
    const unlisted = count > listed.length ? `, of which ${listed.length} are listed` : "";
    throw new Violation(`${plural(count, "finding")}${unlisted}.`, {
      findings: listed.toSorted(
        (a, b) => files.indexOf(a.file) - files.indexOf(b.file) || (a.line ?? 0) - (b.line ?? 0),
      ),
      breaches: breaches.size <= MAX_SCOPES ? [...breaches.values()] : undefined,
    });
  }

  #portable(file: string): string {
    const path = this.#portablePaths.get(file) ?? portablePath(file);
    this.#portablePaths.set(file, path);
    return path;
  }

  #rule(id: string) {
    const rule = this.#rules.get(id);
    if (!rule) throw new Error(`no rule has the id ${id}`);
    return rule;
  }
}
