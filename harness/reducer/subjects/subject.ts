import type { Round } from "../../runner/suite.ts";
import { isObject } from "../data.ts";
import type { ExportName, Law, Log, Reducer, ReducerFunctions } from "../law.ts";
import { type Evidence, evidenceIn } from "../violation.ts";

/** A log that breaks a law. */
export interface Failure {
  events: Log;
  evidence: Evidence;
}

/** The reducer under test, wherever it runs. */
export interface Subject {
  /** Why a law cannot run on it, if it cannot. */
  obstacle(law: Law): Promise<string | undefined>;
  /** Tries a law on each log in turn, until one breaks it. The time-out is for each log. */
  judge(law: Law, logs: Log[], timeoutMs: number): Promise<Failure | undefined>;
}

/** What a subject in another process needs of the run. */
export interface Hosting extends Pick<Round, "afterwards"> {
  timeoutMs: number;
  signal?: AbortSignal;
}

/** The subject's `obstacle` has seen to it that the reducer has the export that the law needs. */
export async function firstFailure(law: Law, logs: Log[], reducer: Reducer): Promise<Failure | undefined> {
  for (const events of logs) {
    try {
      await law.holds(reducer as Reducer & ReducerFunctions, events);
    } catch (error) {
      return { events, evidence: evidenceIn(error) };
    }
  }
  return undefined;
}

export function missingExport({ needs }: Law, exported: readonly ExportName[]): string | undefined {
  return needs && !exported.includes(needs) ? `The module does not export ${needs}.` : undefined;
}

/** This runs after every event. Longer lists are only ever compared with a model, which needs no shape. */
const ENTRIES_LOOKED_AT = 32;

function listProblem(list: unknown, field: string, key: "id" | "messageId"): string | undefined {
  if (!Array.isArray(list)) return `\`${field}\` is not an array`;
  for (let index = Math.min(list.length, ENTRIES_LOOKED_AT) - 1; index >= 0; index--) {
    // A named field is read much faster than a computed one.
    const name = key === "id" ? list[index]?.id : list[index]?.messageId;
    if (typeof name !== "string") return `an entry of \`${field}\` has no \`${key}\``;
  }
  return undefined;
}

function objectProblem(value: unknown): string {
  return value instanceof Promise ? "it is a promise, and a reducer is synchronous" : "it is not an object";
}

/** What keeps the laws from reading a value as a `ViewState`, if anything. */
export function viewProblem(value: unknown): string | undefined {
  if (!isObject(value) || value instanceof Promise) return objectProblem(value);
  return listProblem(value.turns, "turns", "id") ?? listProblem(value.notices, "notices", "id");
}

export function liveProblem(value: unknown): string | undefined {
  if (!isObject(value) || value instanceof Promise) return objectProblem(value);
  return isObject(value.view)
    ? (viewProblem(value.view) ?? listProblem(value.previews, "previews", "messageId"))
    : "it has no `view`";
}
