import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { UserError } from "../../../specs/user-error.ts";
import { NoReply, orError, show } from "../../runner/outcomes.ts";
import { unlessAborted } from "../../runner/time.ts";
import { fieldsOf } from "../../text/fields.ts";
import { HttpClient, type HttpOptions } from "../http/client.ts";
import { type Address, accepts } from "../http/connections.ts";
import { Reply } from "../http/exchange.ts";
import { toolPath } from "../steps/calls.ts";
import { isError } from "../steps/expect.ts";
import { BLANK_MESSAGE, CONVERSATION, HEALTH } from "../steps/rows.ts";
import { type RunContext, unique } from "../steps/sidecar.ts";
import type { Target } from "../target.ts";
import type { Probe } from "./options.ts";

const isRefusal = ({ status }: Reply) => status === 401 || status === 403;

/** Makes sure that there is something to test, and finds out what it offers. It judges nothing. */
export async function survey(target: Target, address: Address, signal: AbortSignal) {
  const { origin, token = unique("no-token-given") } = target;
  if (!(await accepts(address, 200)))
    throw cannotTest(target, `Nothing is listening at ${origin}`, "Start the sidecar, or check the port.");
  for (const carrier of ["header", "query"] as const) {
    const http = new HttpClient({ ...address, credential: { carrier, token } });
    const found = await unlessAborted(signal, lookAround(http, target)).finally(() => http.close());
    if (found) return found;
  }
  const hint =
    "Give the token as ?session= in the URL, with --token or in UCL_TOKEN. It is in .workflow/gui.json, and changes on every start.";
  const problem = target.token ? "refused the token" : "needs a token, and none was given";
  throw cannotTest(target, `The sidecar at ${origin} ${problem}`, hint);
}

async function lookAround(http: HttpClient, target: Target) {
  const ask = (path: string) => orError(NoReply, http.get(path));
  const [health, tools] = await Promise.all([ask("/health"), ask("/tools")]);
  if (health instanceof NoReply && tools instanceof NoReply) {
    const cause = `${target.origin} accepts connections, but ${health.message.replace(/\.$/, "")}`;
    const hint = "Check that this is the sidecar's port and that it speaks HTTP. --timeout gives a slow one more time.";
    throw cannotTest(target, cause, hint);
  }
  if (await tokenIsRefused(http, health, tools)) return;
  const [conversation, nowhere] = await Promise.all([ask(CONVERSATION.path), ask(`/${unique("no-route")}`)]);
  const status = (reply: Reply | NoReply) => (reply instanceof Reply ? reply.status : undefined);
  const list = tools instanceof Reply ? tools.envelope.result : undefined;
  const listed = Array.isArray(list) ? list.map(fieldsOf) : undefined;
  const hasConversation = status(conversation) !== 404 && status(conversation) !== status(nowhere);
  // A message would set a real agent to work, and a faulty sidecar may take even a blank one.
  const isUnderTest =
    hasConversation && listed?.some(({ name, guiCallable }) => name === FIXTURE_TOOLS.echo && guiCallable !== false);
  const blank = isUnderTest ? await orError(NoReply, http.send(BLANK_MESSAGE)) : undefined;
  return {
    ...(await timeRoundTrips(http, health instanceof Reply)),
    credential: http.options.credential,
    listedTools: listed && new Map(listed.map(({ name, guiCallable }) => [String(name), guiCallable !== false])),
    hasConversation,
    takesMessages: blank !== undefined && status(blank) !== 404 && status(blank) !== 405,
    refusesBlanks: blank instanceof Reply && isError(blank, "bad_request"),
  };
}

/** Some servers stall each reply on a reused connection for 40 ms, by writing its head and its body apart. */
async function timeRoundTrips(http: HttpClient, healthAnswers: boolean) {
  const connection = http.connections.fresh();
  let connects = 0;
  connection.on("connect", () => connects++);
  const times: number[] = [];
  while (times.length < 4) {
    const elapsed = http.time.stopwatch();
    const reply = healthAnswers && (await orError(NoReply, http.send(HEALTH, connection)));
    if (!(reply instanceof Reply)) return { roundTripMs: times[0] ?? 0, keepAlive: false };
    times.push(elapsed());
  }
  const roundTripMs = Math.min(...times);
  return { roundTripMs, keepAlive: connects === 1 && Math.min(...times.slice(2)) < roundTripMs + 20 };
}

/** One route that refuses a token which the other takes is a finding. But a route that takes anything shows nothing. */
async function tokenIsRefused(http: HttpClient, ...outcomes: (Reply | NoReply)[]): Promise<boolean> {
  const replies = outcomes.filter((outcome) => outcome instanceof Reply);
  if (!replies.some(isRefusal)) return false;
  const taken = replies.find((reply) => !isRefusal(reply));
  const without =
    taken && (await orError(NoReply, http.get(taken.request.route.slice("GET ".length), { credential: "none" })));
  return !(without instanceof Reply && isRefusal(without));
}

function cannotTest({ discovery }: Target, cause: string, hint: string): UserError {
  if (!discovery) return new UserError(`${cause}.`, hint);
  return new UserError(
    `${cause}, so ${discovery.path} is probably stale.`,
    "Start the sidecar again, which replaces the file, or pass the URL of one that is running.",
  );
}

/** A probe that cannot succeed is the user's mistake, and would fail every check that relies on it. */
export async function tryProbe(options: HttpOptions, { tool, args }: Probe, { listedTools }: RunContext) {
  const hint = "Choose a callable tool from GET /tools, with arguments for which it succeeds.";
  if (listedTools && !listedTools.has(tool))
    throw new UserError(`--probe names ${show(tool)}, which the sidecar does not list.`, hint);
  const http = new HttpClient(options);
  const reply = await orError(NoReply, http.post(toolPath(tool), { args })).finally(() => http.close());
  if (reply instanceof Reply && isError(reply, "invalid_args", "not_invocable", "permission_denied", "tool_error")) {
    const answer = `${reply.summary}: ${show(reply.envelope.error)}`;
    throw new UserError(`The --probe call of ${show(tool)} was answered ${answer}.`, hint);
  }
}
