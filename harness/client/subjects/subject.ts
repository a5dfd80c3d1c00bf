import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import { UserError } from "../../../specs/user-error.ts";
import { show } from "../../runner/outcomes.ts";
import type { Secrets } from "../../runner/secrets.ts";
import type { Place } from "../sidecar/marks.ts";
import type { Project } from "../sidecar/project.ts";

export const ABILITIES = ["events", "state", "calls", "cancel", "discovery", "conversation"] as const;
export type Ability = (typeof ABILITIES)[number];

/**
 * What a check can ask of a subject: an ability, a place whose text it shows, or that it is a page, a library, or one
 * in a process of its own.
 */
export type Need = Ability | Place | "page" | "library" | "process";

/** What a subject is held to. */
export interface Reach {
  has: ReadonlySet<Need>;
  /** The events that it hands over. */
  names?: readonly string[];
  /** How many of the newest turns a page has to show. */
  leastTurns?: number;
}

/** The driver's first line. */
export interface Greeting {
  can: readonly Ability[];
  /** The subsystems that `state` reports as the sidecar gave them: only `todos` unless given. */
  subsystems?: readonly Subsystem[];
  /** The events that the client hands over, with `*` for any text: all unless given. */
  names?: readonly string[];
}

/** An optional list. One that is wrong is refused, since a part of the client would go unjudged in silence. */
function listed<Item extends string>(field: string, list: unknown, wanted: string, fits: (item: string) => unknown) {
  if (list === undefined || list === null) return;
  const isList = Array.isArray(list) && list.length > 0;
  if (isList && list.every((item) => typeof item === "string" && fits(item))) return list as Item[];
  throw new UserError(
    `The client lists ${show(list)} as its "${field}".`,
    `Give a list of ${wanted}, or leave it out.`,
  );
}

export function reachOf({ can, subsystems, names }: Partial<Record<keyof Greeting, unknown>>, ...more: Need[]): Reach {
  const abilities = ABILITIES.filter((ability) => Array.isArray(can) && can.includes(ability));
  if (abilities.length === 0)
    throw new UserError(
      `The client lists no ability that is known: ${show(can)}.`,
      `"can" is a list of any of: ${ABILITIES.join(", ")}.`,
    );
  const isSubsystem = (name: string) => SUBSYSTEMS.some((known) => known === name);
  const [hasState, hasEvents] = [abilities.includes("state"), abilities.includes("events")];
  const judged = listed<Subsystem>(
    "subsystems",
    hasState ? subsystems : null,
    `any of ${SUBSYSTEMS.join(", ")}`,
    isSubsystem,
  );
  return {
    has: new Set([...abilities, ...(judged ?? ["todos" as const]), "library", ...more]),
    names: listed("names", hasEvents ? names : null, 'names such as "teammate.*"', (name) => name.trim()),
  };
}

/** What a browser does to a tab that the user leaves. */
export type Absence = "hidden" | "frozen" | "cached";

export type Command =
  | { do: "follow-events" | "follow-state" | "follow-conversation" }
  | { do: "call"; ref: string; name: string; args: Record<string, unknown> }
  | { do: "cancel"; ref: string };

/** Where the sidecar of one check is. */
export interface SidecarAddress {
  /** `http://127.0.0.1:PORT/?session=TOKEN` */
  url: string;
  /** A folder that holds `.workflow/gui.json`. */
  project: string;
  heartbeatMs: number;
}

export interface Launch extends SidecarAddress {
  /** The origin that `HTTP_PROXY` is to name. */
  proxy?: string;
  /** Aborts when the client is no longer wanted. */
  signal: AbortSignal;
  /** Takes a line of the driver's protocol. */
  report(line: Record<string, unknown>): void;
  /** Takes a page's visible text. */
  show(text: string): void;
  /** Takes a sentence on why the client will say no more. */
  end(why: string): void;
}

/** One running copy of the client. */
export interface Client {
  /** How long it took to start, which shows how slow the machine is for it just now. */
  startMs: number;
  /** A page gives a promise that it has loaded. */
  send(command: Command): unknown;
  /** Only for a page. It gives the function that brings the user back. */
  leave?(how: Absence): Promise<() => Promise<void>>;
  /** What helps to understand a failure, beside the timeline. */
  evidence(secrets: Secrets): Promise<{ log?: string; screenshot?: string }>;
  stop(): Promise<void>;
}

/** Where a GUI looks for the sidecar, when its URL does not tell it. */
export interface Address {
  project?: Project;
  port?: number;
  token?: string;
}

/** A client that can be started once for each story. */
export interface Subject extends Reach {
  /** How many copies may run side by side. */
  atOnce: number;
  address?: Address;
  start(launch: Launch): Promise<Client>;
}
