import { isDeepStrictEqual } from "node:util";
import { ERROR_STATUS, type ErrorCode } from "../../../specs/protocol/constants.ts";
import type { SchemaProblem, Validator } from "../../../specs/validator.ts";
import { type Evidence, NotRun, show, type Traced, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../wire/json.ts";
import type { Reply } from "../wire/reply.ts";

/** The cause shared by all checks that found no free slot. */
export const NO_FREE_SLOT = "no free slot";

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
  throw unexpected(reply, codes.map((code) => `${ERROR_STATUS[code]} ${code}`).join(" or "));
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

export function expectShape(what: string, value: unknown, validate: Validator, ...shown: Traced[]): void {
  const [problem, ...more] = validate(value);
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

/** The error for a reply that is not the expected one. A sidecar with no session is within its rights. */
export function unexpected(reply: Reply, expected: string): Violation | NotRun {
  const { label, route } = reply.request;
  const refusalExpected = expected.includes("unauthorized");
  if (isError(reply, "no_context", "schema_unavailable") && route !== "GET /health" && !refusalExpected) {
    return new NotRun(`The sidecar answers ${reply.summary}. Run again while it has an active agent session.`, true);
  }
  const overloaded = reply.status === 429 && route.startsWith("POST /tools/");
  const advice = overloaded ? " It should have had room: an earlier call may have kept its slot." : "";
  const actual =
    reply.succeeded && reply.text !== "" && reply.result === undefined
      ? `${reply.summary} with no result`
      : reply.summary;
  return new Violation(`${label} answered ${actual}.${advice}`, {
    expected,
    actual,
    shown: [reply],
    cause: overloaded ? NO_FREE_SLOT : (reply.flaw ?? `${route} ${actual}${reply.succeeded ? ` for ${expected}` : ""}`),
  });
}

/** Shows two values from just before the place where they part, which a long value would otherwise hide. */
function contrast(actual: unknown, expected: unknown): Evidence {
  const [left = "nothing", right = "nothing"] = [actual, expected].map((value) => JSON.stringify(value));
  let same = 0;
  while (same < left.length && left[same] === right[same]) same++;
  if (same < 200) return { actual: show(actual), expected: show(expected) };
  const excerpt = (text: string) => `(from character ${same - 40}) …${text.slice(same - 40, same + 160)}`;
  return { actual: excerpt(left), expected: excerpt(right) };
}
