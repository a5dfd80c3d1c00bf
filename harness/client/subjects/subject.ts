import type { Secrets } from "../../runner/secrets.ts";
import type { Project } from "../sidecar/project.ts";

export const ABILITIES = ["events", "state", "calls", "cancel", "discovery", "conversation"] as const;
export type Ability = (typeof ABILITIES)[number];

/** What a check can ask of a subject: an ability, or that it is a page, a library, or one in a process of its own. */
export type Need = Ability | "page" | "library" | "process";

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
  send(command: Command): void;
  /** What helps to understand a failure, beside the timeline. */
  evidence(secrets: Secrets): Promise<{ log?: string; screenshot?: string }>;
  stop(): Promise<void>;
}

/** Where a GUI looks for the sidecar, when its URL does not tell it. */
export interface Place {
  project?: Project;
  port?: number;
  token?: string;
}

/** A client that can be started once for each story. */
export interface Subject {
  has: ReadonlySet<Need>;
  /** How many copies may run side by side. */
  atOnce: number;
  place?: Place;
  start(launch: Launch): Promise<Client>;
}
