import { ERROR_STATUS } from "../../../specs/protocol/constants.ts";
import { problemsUnder, type SchemaName } from "../../../specs/validator.ts";
import { NoReply, orError, show } from "../../runner/outcomes.ts";
import type { Reply } from "../http/exchange.ts";
import { awkward, CUT_ANYWHERE } from "../steps/awkward.ts";
import { describeProblems, expectOk, expectShape } from "../steps/expect.ts";
import { odd, read, withNoToken } from "../steps/routes.ts";
import { CALL_NOTHING, CANCEL_NOTHING, HEALTH } from "../steps/rows.ts";
import { oncePerRun, type Sidecar, unique } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";

const STATUS_OF_CODE = new Map<unknown, number>(Object.entries(ERROR_STATUS));
const CODE_OF_STATUS = new Map([
  [413, "body_too_large"],
  [429, "rate_limited"],
  [499, "cancelled"],
]);

/**
 * Draws out successes and each kind of failure, so that these rules have replies to judge even when run by themselves.
 * An error message often quotes the request, so the failures are asked for with awkward text too.
 */
const askForEveryKindOfReply = oncePerRun(async (s) => {
  for (const path of ["/health", "/tools", "/state", "/state/todos", "/state/no-such-name", `/${unique("no-route")}`]) {
    await s.get(path);
  }
  for (const request of [withNoToken(HEALTH), CANCEL_NOTHING, { ...CANCEL_NOTHING, text: "{" }, CALL_NOTHING]) {
    await s.send(request);
  }
  const { text, long } = awkward(s, "errors");
  for (const invokeId of [long(8300), ...CUT_ANYWHERE]) await s.post("/cancel", { invokeId });
  await s.send({ ...CANCEL_NOTHING, text: `{${text}` });
  // Some libraries refuse a path for one kind of character, which would hide the others.
  for (const name of [text, '"', "\u0001\n", "你🙂"].map(encodeURIComponent)) {
    const requests = [odd("GET", `/state/x${name}`), odd("GET", `/x${name}`), odd("POST", CALL_NOTHING.path + name)];
    for (const request of requests) await orError(NoReply, s.send(request));
  }
});

export function onEveryReply(id: string, everyReply: NonNullable<Check["everyReply"]>): Check {
  return { id, plain: true, onlyMakesTraffic: true, run: askForEveryKindOfReply, everyReply };
}

/** A rule for the result of every success on one route. */
export function resultFits(pattern: string, schema: SchemaName): NonNullable<Check["everyReply"]> {
  return ({ request, succeeded, envelope: { result } }) => {
    const problems =
      succeeded && result !== undefined && request.pattern === pattern ? problemsUnder(schema, result) : [];
    return problems.length > 0 ? `has a result in which ${describeProblems(problems)}` : undefined;
  };
}

/** Asks a route, and holds its result to the schema, there and in the traffic of every other check. */
export function shapeCheck(id: string, path: string, schema: SchemaName): Check {
  const run = async (s: Sidecar) => expectShape(`the result of GET ${path}`, expectOk(await read(s, path)), schema);
  return { id, run, everyReply: resultFits(`GET ${path}`, schema) };
}

function shapeProblem(reply: Reply): string | undefined {
  if (reply.json.value === undefined) return;
  const problems = problemsUnder("envelope", reply.json.value);
  if (problems.length > 0) return `is no envelope: ${describeProblems(problems)}`;
  return reply.envelope.ok === reply.succeeded ? undefined : `has status ${reply.status} with ok: ${reply.envelope.ok}`;
}

function codeProblem({ status, code, envelope }: Reply): string | undefined {
  if (envelope.ok !== false) return;
  const ownStatus = STATUS_OF_CODE.get(code) ?? status;
  if (ownStatus !== status) return `has status ${status} with the code ${code}, which goes with ${ownStatus}`;
  const ownCode = CODE_OF_STATUS.get(status) ?? code;
  return ownCode === code ? undefined : `has status ${status} with ${show(code)} in place of the code ${ownCode}`;
}

/** In the order in which a reader of the reply would trip over them. */
export const ENVELOPE_CHECKS: Check[] = [
  onEveryReply("envelope.json", ({ json, text }) => {
    if (text.startsWith("\uFEFF")) return "begins with a byte order mark";
    return json.problem;
  }),
  onEveryReply("envelope.shape", shapeProblem),
  onEveryReply("envelope.error-codes", codeProblem),
  onEveryReply("envelope.utf8", ({ validUtf8 }) => (validUtf8 ? undefined : "is not valid UTF-8")),
  onEveryReply("envelope.content-type", ({ mediaType }) => {
    if (mediaType === "") return "has no Content-Type";
    return mediaType === "application/json" ? undefined : `has the type ${show(mediaType)}`;
  }),
];
