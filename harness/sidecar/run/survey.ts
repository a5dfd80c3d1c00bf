import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { UserError } from "../../../specs/user-error.ts";
import { NoReply, show } from "../../runner/outcomes.ts";
import { orError, stopwatch } from "../../runner/waiting.ts";
import { fieldsOf } from "../../text/fields.ts";
import { toolPath } from "../steps/calls.ts";
import { CONVERSATION } from "../steps/conversation.ts";
import { isError } from "../steps/expect.ts";
import { HEALTH } from "../steps/routes.ts";
import { unique } from "../steps/sidecar.ts";
import type { Target } from "../target.ts";
import { accepts } from "../wire/connect.ts";
import { Reply } from "../wire/reply.ts";
import type { Credential } from "../wire/request.ts";
import { Wire } from "../wire/wire.ts";
import type { Probe } from "./options.ts";

/** What the runner learns before the first check. */
export interface Survey {
  /** The token, in a place where the sidecar takes it. */
  credential: Credential;
  listedTools: ReadonlyMap<string, boolean> | undefined;
  hasConversation: boolean;
  roundTripMs: number;
  /** Whether reusing connections works, and saves time. */
  keepAlive: boolean;
}

const isRefusal = ({ status }: Reply) => status === 401 || status === 403;

/** Makes sure that there is something to test, and finds out what it offers. It judges nothing. */
export async function survey(target: Target, timeoutMs: number, signal?: AbortSignal): Promise<Survey> {
  const { origin, token = unique("no-token-given") } = target;
  if (!(await accepts(origin, timeoutMs, 200)))
    throw cannotTest(target, `Nothing is listening at ${origin}`, "Start the sidecar, or check the port.");
  for (const carrier of ["header", "query"] as const) {
    const wire = new Wire({ origin, credential: { carrier, token }, timeoutMs });
    const close = () => wire.close();
    signal?.addEventListener("abort", close);
    try {
      const found = await lookAround(wire, target);
      if (found) return found;
    } finally {
      signal?.removeEventListener("abort", close);
      close();
    }
  }
  const hint =
    "Give the token as ?session= in the URL, with --token or in UCL_TOKEN. It is in .workflow/gui.json, and changes on every start.";
  throw cannotTest(
    target,
    target.token
      ? `The sidecar at ${origin} refused the token`
      : `The sidecar at ${origin} needs a token, and none was given`,
    hint,
  );
}

async function lookAround(wire: Wire, target: Target): Promise<Survey | undefined> {
  const ask = (path: string) => orError(NoReply, wire.get(path));
  const [health, tools] = await Promise.all([ask("/health"), ask("/tools")]);
  if (health instanceof NoReply && tools instanceof NoReply) {
    const cause = `${target.origin} accepts connections, but ${health.message.replace(/\.$/, "")}`;
    throw cannotTest(
      target,
      cause,
      "Check that this is the sidecar's port and that it speaks HTTP. --timeout gives a slow one more time.",
    );
  }
  if (await tokenIsRefused(wire, health, tools)) return;
  const [conversation, nowhere] = await Promise.all([ask(CONVERSATION.path), ask(`/${unique("no-route")}`)]);
  const status = (reply: Reply | NoReply) => (reply instanceof Reply ? reply.status : undefined);
  const list = tools instanceof Reply ? tools.envelope.result : undefined;
  const listed = Array.isArray(list) ? list.map(fieldsOf) : undefined;
  return {
    ...(await timeRoundTrips(wire, health instanceof Reply)),
    credential: wire.options.credential,
    listedTools: listed && new Map(listed.map(({ name, guiCallable }) => [String(name), guiCallable !== false])),
    hasConversation: status(conversation) !== 404 && status(conversation) !== status(nowhere),
  };
}

/** Some servers stall each reply on a reused connection for 40 ms, by writing its head and its body apart. */
async function timeRoundTrips(wire: Wire, healthAnswers: boolean): Promise<Pick<Survey, "roundTripMs" | "keepAlive">> {
  const connection = wire.connections.fresh();
  let connects = 0;
  connection.on("connect", () => connects++);
  const times: number[] = [];
  while (times.length < 4) {
    const elapsed = stopwatch();
    const reply = healthAnswers && (await orError(NoReply, wire.send(HEALTH, connection)));
    if (!(reply instanceof Reply)) return { roundTripMs: times[0] ?? 0, keepAlive: false };
    times.push(elapsed());
  }
  const roundTripMs = Math.min(...times);
  return { roundTripMs, keepAlive: connects === 1 && Math.min(...times.slice(2)) < roundTripMs + 20 };
}

/** One route that refuses a token which the other takes is a finding. But a route that takes anything shows nothing. */
async function tokenIsRefused(wire: Wire, ...outcomes: (Reply | NoReply)[]): Promise<boolean> {
  const replies = outcomes.filter((outcome) => outcome instanceof Reply);
  if (!replies.some(isRefusal)) return false;
  const taken = replies.find((reply) => !isRefusal(reply));
  const without =
    taken && (await orError(NoReply, wire.get(taken.request.route.slice("GET ".length), { credential: "none" })));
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
export async function tryProbe(wire: Wire, { tool, args }: Probe, listedTools: Survey["listedTools"]): Promise<void> {
  const hint = "Choose a callable tool from GET /tools, with arguments for which it succeeds.";
  if (listedTools && !listedTools.has(tool))
    throw new UserError(`--probe names ${show(tool)}, which the sidecar does not list.`, hint);
  if (listedTools?.get(FIXTURE_TOOLS.echo)) return;
  const reply = await orError(NoReply, wire.post(toolPath(tool), { args }));
  if (reply instanceof Reply && isError(reply, "invalid_args", "not_invocable", "permission_denied", "tool_error")) {
    throw new UserError(`The --probe call was answered ${reply.summary}: ${show(reply.envelope.error)}.`, hint);
  }
}
