import { closest } from "fastest-levenshtein";
import picomatch from "picomatch";
import type { Requirement } from "../../specs/requirements/requirement.ts";
import { UserError } from "../../specs/user-error.ts";

export interface Filter {
  /** Ids, globs such as `auth.*`, or profile names. Left out, every check is selected. */
  only?: readonly string[];
  skip?: readonly string[];
}

type Identified = Pick<Requirement, "id" | "profile">;

/** The checks that a pattern names. One that names none is a typo, which would otherwise pass in silence. */
export function matching<T extends Identified>(all: readonly T[], pattern: string, flag?: string): T[] {
  const isMatch = pattern ? picomatch(pattern) : () => false;
  const matches = all.filter(({ id, profile }) => profile === pattern || isMatch(id));
  if (matches.length > 0) return matches;
  const ids = all.map(({ id }) => id);
  const nearest = ids.some((id) => id.startsWith(`${pattern}.`)) ? `'${pattern}.*'` : closest(pattern, ids);
  throw new UserError(
    `${flag ? `${flag} ` : ""}${pattern} matches no check.`,
    `Did you mean ${nearest}? "ucl-conformance list" shows them all.`,
  );
}

/** Applies `--only` and `--skip`. */
export function select<T extends Identified>(all: readonly T[], { only = [], skip = [] }: Filter): T[] {
  const wanted = new Set(only.length > 0 ? only.flatMap((pattern) => matching(all, pattern, "--only")) : all);
  const skipped = new Set(skip.flatMap((pattern) => matching(all, pattern, "--skip")));
  const selected = all.filter((item) => wanted.has(item) && !skipped.has(item));
  if (selected.length === 0) throw new UserError("--skip leaves no check to run.", "Skip less, or widen --only.");
  return selected;
}
