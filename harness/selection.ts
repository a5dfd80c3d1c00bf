import { randomInt } from "node:crypto";
import { closest } from "fastest-levenshtein";
import picomatch from "picomatch";
import type { Requirement } from "../specs/requirements/requirement.ts";
import { UserError } from "../specs/user-error.ts";

export interface Filter {
  /** Ids, globs such as `auth.*`, or profile names. Left out, every check is selected. */
  only?: readonly string[];
  skip?: readonly string[];
}

/** Applies `--only` and `--skip`. A pattern that matches nothing is a typo, and would otherwise pass in silence. */
export function select<T extends Pick<Requirement, "id" | "profile">>(all: readonly T[], filter: Filter): T[] {
  const matching = (flag: string, patterns: readonly string[]) =>
    new Set(
      patterns.flatMap((pattern) => {
        const matches = all.filter(
          ({ id, profile }) => profile === pattern || (pattern && picomatch.isMatch(id, pattern)),
        );
        if (matches.length > 0) return matches;
        const nearest = closest(
          pattern,
          all.map(({ id }) => id),
        );
        throw new UserError(
          `${flag} ${pattern} matches no check.`,
          `The nearest id is ${nearest}. "ucl-conformance list" shows them all.`,
        );
      }),
    );
  const wanted = filter.only?.length ? matching("--only", filter.only) : new Set(all);
  const skipped = matching("--skip", filter.skip ?? []);
  const selected = all.filter((item) => wanted.has(item) && !skipped.has(item));
  if (selected.length === 0) throw new UserError("--skip leaves no check to run.", "Skip less, or widen --only.");
  return selected;
}

export function randomSeed(): number {
  return randomInt(1, 2 ** 31);
}
