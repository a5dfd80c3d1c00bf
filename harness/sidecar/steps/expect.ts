import { isDeepStrictEqual } from "node:util";
import { ERROR_STATUS, type ErrorCode } from "../../../specs/protocol/constants.ts";
import { problemsUnder, type SchemaName, type SchemaProblem } from "../../../specs/validator.ts";
import { clip, type Evidence, HeldUp, NotRun, orError, show, type Traced, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { Reply } from "../http/exchange.ts";

/** The cause shared by all checks that found no free slot. */
export const NO_FREE_SLOT = "no free slot";
const FREED_SLOTS = ["concurrency.frees-on-result", "concurrency.frees-*", "concurrency.side-by-side"];
export const CALLS_GO_ON = ["invoke.needs-no-stream", "*.only-its-call", "{cancel.not-remembered,timeout.executing}"];
const FREED_IDS = ["invoke.id-reusable", "invoke.id-assigned"];

/** The requirement that a check takes for granted when it expects this code on the way to something else. */
const OWNERS: Partial<Record<ErrorCode, string[]>> = {
  invoke_conflict: ["invoke.id-conflict"],
  cancelled: ["cancel.executing"],
  tool_error: ["invoke.tool-error"],
  permission_denied: ["gateway.denial"],
  not_invocable: ["invoke.unknown-tool"],
};

/** The sidecar has no session, which is within its rights unless the suite brought that about. */
export class NoSession extends NotRun {
  constructor(
    readonly reply: Reply,
    /** What it comes to if the suite did. */
    readonly violation: Violation,
  ) {
    super(`The sidecar answers ${reply.summary}. Run again while it has an active agent session.`, true);
  }
}

/** Runs a step that takes these requirements for granted. If it fails and one of them does, that one is blamed. */
export async function relyingOn<T>(ids: string[], step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw relying(ids, error);
  }
}

export function relying(ids: string[], error: unknown): unknown {
  if (!(error instanceof Violation)) return error;
  const { reliesOn = [], others }: Evidence = error.evidence;
  return error.with({
    reliesOn: [...reliesOn, ...ids],
    others: others?.map((other) => relying(ids, other) as Violation),
  });
}

/** Runs a step about what earlier requests have left behind, so that its failure tells of them and shows them. */
export async function showing<T>(earlier: Traced[], after: string, step: () => T | Promise<T>): Promise<T> {
  const outcome = await orError(Violation, Promise.resolve().then(step));
  if (!(outcome instanceof Violation)) return outcome;
  throw outcome.with({ shown: [...earlier, ...(outcome.evidence.shown ?? [])] }, after + outcome.message);
}

/** Runs a step that only another requirement can make fail. Where the run leaves that one out, this check is not run. */
export async function setUp<T>(planned: ReadonlySet<string>, id: string, step: () => Promise<T>): Promise<T> {
  if (planned.has(id)) return relyingOn([id], step);
  const outcome = await orError(Violation, step());
  if (outcome instanceof Violation) throw new HeldUp(id, outcome.message);
  return outcome;
}

export function expectThat(condition: unknown, message: string, evidence?: Evidence): asserts condition {
  if (!condition) throw new Violation(message, evidence);
}

/** The result of a reply that must be a success. */
export function expectOk(reply: Reply): unknown {
  if (reply.succeeded && reply.result !== undefined) return reply.result;
  throw unexpected(reply, "200 with a result");
}

/** The fields of a success's result. */
export function expectFields(reply: Reply): Record<string, unknown> {
  return fieldsOf(expectOk(reply));
}

/** The reply must have one of the codes, with that code's status. */
export function expectError(reply: Reply, ...codes: ErrorCode[]): void {
  if (isError(reply, ...codes)) return;
  const expected = codes.map((code) => `${ERROR_STATUS[code]} ${code}`).join(" or ");
  throw unexpected(reply, expected, codes[0] && OWNERS[codes[0]]);
}

export function isError(reply: Reply, ...codes: ErrorCode[]): boolean {
  return codes.some((code) => reply.code === code && reply.status === ERROR_STATUS[code]);
}

export function expectEqual(what: string, actual: unknown, expected: unknown, ...shown: Traced[]): void {
  if (isDeepStrictEqual(actual, expected)) return;
  throw new Violation(`Not as expected: ${what.replace(/^./, (first) => first.toLowerCase())}.`, {
    ...contrast(actual, expected),
    ...(shown[0] && { shown }),
  });
}

export function expectShape(what: string, value: unknown, schema: SchemaName, ...shown: Traced[]): void {
  const [problem, ...more] = problemsUnder(schema, value);
  if (!problem) return;
  throw new Violation(`In ${what}, ${describeProblems([problem, ...more])}.`, {
    expected: `${problem.path} ${problem.message.replace(/^is missing$/, "is present")}`,
    actual: show(problem.segments.reduce((inner, key) => fieldsOf(inner)[key], value)),
    ...(shown[0] && { shown }),
  });
}

export function describeProblems(problems: SchemaProblem[]): string {
  const first = problems.slice(0, 3).map(({ path, message }) => `${path} ${message}`);
  return first.join("; ") + (problems.length > 3 ? `; and ${problems.length - 3} more` : "");
}

/** The error for a reply that is not the expected one. */
export function unexpected(reply: Reply, expected: string, reliesOn: string[] = []): Violation | NotRun {
  const { label, route, pattern, request } = reply.request;
  const overloaded = reply.status === 429 && route.startsWith("POST /tools/");
  const advice = overloaded ? " It should have had room: an earlier call may have kept its slot." : "";
  const lacksResult = reply.succeeded && reply.json.value !== undefined && reply.result === undefined;
  const actual = lacksResult ? `${reply.summary} with no result` : reply.summary;
  // A flaw in the body does not explain a wrong status.
  const flaw = /^\d{3}\b/.test(expected) && !expected.includes(String(reply.status)) ? undefined : reply.flaw;
  const violation = new Violation(`${label} answered ${actual}.${advice}`, {
    expected,
    actual,
    shown: [reply],
    // Numbers and made-up names in a note differ from run to run.
    scope: `${reply.scope}${request.note ? ` ${request.note.replace(/-?\b[\da-f]*\d[\da-f]*\b/g, "N")}` : ""}`,
    cause: overloaded
      ? NO_FREE_SLOT
      : (flaw ??
        `${(reply.status >= 500 && request.credential && request.note) || route} ${actual}${reply.succeeded ? ` for ${expected}` : ""}`),
    reliesOn: [
      ...(overloaded ? FREED_SLOTS : []),
      ...(isError(reply, "invoke_conflict") ? FREED_IDS : []),
      ...(isError(reply, "cancelled") ? CALLS_GO_ON : []),
      ...reliesOn,
    ],
  });
  const needsSession = pattern !== "GET /health" && !expected.includes("unauthorized");
  const hasNone = isError(reply, "no_context", "schema_unavailable");
  return needsSession && hasNone ? new NoSession(reply, violation) : violation;
}

/** JSON with the keys in order, since their order means nothing. */
function canonical(value: unknown): string | undefined {
  const sorted = (object: object) => Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));
  return JSON.stringify(value, (_, inner) =>
    inner instanceof Object && !Array.isArray(inner) ? sorted(inner) : inner,
  );
}

/** Shows two values from just before the place where they part, which a long value would otherwise hide. */
function contrast(actual: unknown, expected: unknown): Evidence {
  const [left = "nothing", right = "nothing"] = [actual, expected].map(canonical);
  let same = 0;
  while (same < left.length && left[same] === right[same]) same++;
  if (same < 200) return { actual: clip(left, 300), expected: clip(right, 300) };
  const excerpt = (text: string) => `(from character ${same - 40}) …${text.slice(same - 40, same + 160)}`;
  return { actual: excerpt(left), expected: excerpt(right) };
}
