import type { Session, Topic } from "../steps/session.ts";
import type { Need } from "../subjects/subject.ts";

/** It throws a `Violation`, or returns to pass. */
export type Story = (s: Session) => Promise<void>;

/** One of the ways in which a check tries its requirement. */
export interface Case {
  story: Story;
  /** The story gets a client that has done nothing yet. Otherwise it follows already, and may have heard other cases. */
  fromStart?: boolean;
  /** Without this, the case is left out. */
  needs?: Need;
  /** Further requirements that it takes for granted. */
  reliesOn?: string[];
}

export interface Check {
  id: string;
  /** What the client does in the stories: the first of these that it can do. */
  about: readonly [Topic, ...Topic[]];
  needs?: Need;
  /** The requirements that it takes for granted. If it fails and one of them does too, that one is blamed. */
  reliesOn?: string[];
  heartbeatMs?: number;
  /** The driver starts with `HTTP_PROXY` set to the session's bystander. */
  behindProxy?: boolean;
  /** Each case takes long, so each gets a client of its own and they run side by side. */
  apart?: boolean;
  /** It runs when the others have ended, since their load would make pauses in which a faulty client gets through. */
  isLast?: boolean;
  /** By scope, which is how a baseline names each. */
  cases: Record<string, Story | Case>;
}

/** So rare that no heartbeat can stand in for what a check looks for. */
export const RARE_HEARTBEAT_MS = 15_000;

/** For a story whose outcome shows in the state too, and which no check of `sync` tells already. */
export const STREAM = ["events", "state"] as const;

export const COMING_BACK = ["reconnect.ended", "reconnect.reset"];
export const RESUMING = [...COMING_BACK, "resume.breaks"];

export function fromStart(story: Story, more: Omit<Case, "story"> = {}): Case {
  return { story, fromStart: true, ...more };
}

/** A case for each entry of a table. */
export function casesFor<T>(table: Record<string, T>, story: (s: Session, value: T, name: string) => Promise<void>) {
  return Object.fromEntries(
    Object.entries(table).map(([name, value]): [string, Story] => [name, (s) => story(s, value, name)]),
  );
}
