import type { Session } from "../steps/session.ts";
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

export type Topic = "events" | "state" | "calls" | "conversation";

export interface Check {
  id: string;
  /** What the client does in the stories. Of a list, it is the first that the client can do. */
  about: Topic | Topic[];
  needs?: Need;
  /** The requirements that it takes for granted. If it fails and one of them does too, that one is blamed. */
  reliesOn?: string[];
  heartbeatMs?: number;
  /** The driver starts with `HTTP_PROXY` set to the session's bystander. */
  behindProxy?: boolean;
  /** Each case takes long, so each gets a client of its own and they run side by side. */
  apart?: boolean;
  /** By scope, which is how a baseline names each. */
  cases: Record<string, Story | Case>;
}

/** So rare that no heartbeat can stand in for what a check looks for. */
export const RARE_HEARTBEAT_MS = 15_000;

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
