import { ERROR_STATUS } from "../../../specs/protocol/constants.ts";
import envelopeSchema from "../../../specs/schemas/envelope.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { show } from "../../runner/outcomes.ts";
import { describeProblems } from "../steps/expect.ts";
import { CALL_NOTHING, CANCEL_NOTHING, HEALTH, withNoToken } from "../steps/routes.ts";
import { oncePerRun, unique } from "../steps/sidecar.ts";
import type { Reply } from "../wire/reply.ts";
import type { Check } from "./check.ts";

const validateEnvelope = validatorFor(envelopeSchema);
const STATUS_OF_CODE = new Map<unknown, number>(Object.entries(ERROR_STATUS));
const CODE_OF_STATUS = new Map([
  [413, "body_too_large"],
  [429, "rate_limited"],
  [499, "cancelled"],
]);

/** Draws out successes and each kind of failure, so that these rules have replies to judge even when run by themselves. */
const askForEveryKindOfReply = oncePerRun(async (s) => {
  for (const path of ["/health", "/tools", "/state", "/state/todos", "/state/no-such-name", `/${unique("no-route")}`]) {
    await s.get(path);
  }
  for (const request of [withNoToken(HEALTH), CANCEL_NOTHING, { ...CANCEL_NOTHING, text: "{" }, CALL_NOTHING]) {
    await s.send(request);
  }
});

const onEveryReply = (id: string, everyReply: NonNullable<Check["everyReply"]>): Check => ({
  id,
  run: askForEveryKindOfReply,
  everyReply,
});

function shapeProblem(reply: Reply): string | undefined {
  if (reply.json.problem) return;
  const problems = validateEnvelope(reply.json.value);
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
  onEveryReply("http.no-store", (reply) =>
    /(^|,)\s*no-store\s*(,|$)/i.test(reply.header("cache-control")) ? undefined : "lacks Cache-Control: no-store",
  ),
];
