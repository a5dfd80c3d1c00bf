import type { Level, Profile } from "../report.ts";

/** Where a requirement comes from. */
export const SOURCES = {
  C: "the TypeScript contract",
  G: "the guide of pi-maestro-flow",
  R: "measured behaviour of the reference implementation",
  S: "the HTTP and SSE standards",
  U: "this project",
} as const;
export type Source = keyof typeof SOURCES;

/** One thing that an implementation must or should do. Exactly one check, with the same id, judges it. */
export interface Requirement {
  id: string;
  level: Level;
  profile: Profile;
  sources: readonly Source[];
  /** What is required, in Markdown with no markup but `code`. */
  text: string;
  /** How the check finds out. */
  method: string;
  /** What the real server does in its place, where it falls short. */
  pi?: string;
}

type Statement = [id: string, sources: string, text: string, method: string, pi?: string];

/** Writes requirements of one profile. `sources` is their letters, such as "CG". */
export function inProfile(profile: Profile): Record<Level, (...statement: Statement) => Requirement> {
  const at =
    (level: Level) =>
    (...[id, sources, text, method, pi]: Statement): Requirement => ({
      id,
      level,
      profile,
      sources: (Object.keys(SOURCES) as Source[]).filter((source) => sources.includes(source)),
      text,
      method,
      ...(pi && { pi }),
    });
  return { must: at("must"), should: at("should") };
}
