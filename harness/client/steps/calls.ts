import { isDeepStrictEqual } from "node:util";
import { ALLOWED } from "../../runner/allowances.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import type { JsonObject } from "../json.ts";
import type { Reply } from "../sidecar/replies.ts";
import { PLAIN_TOOL } from "../sidecar/routes.ts";
import type { Request } from "../sidecar/sidecar.ts";
import { differenceOf } from "./difference.ts";
import type { Session } from "./session.ts";

export interface Call {
  ref: string;
  /** Each time that it has reached the sidecar. */
  requests(): Request[];
}

/** What the application got for a call. */
export interface Ending {
  result?: JsonObject;
  error?: { code?: unknown };
}

/** Has the driver make a call. Its arguments name it, unless the story gives others and makes no second call meanwhile. */
export function startCall(s: Session, name = PLAIN_TOOL, args?: JsonObject): Call {
  const ref = `call-${s.unique()}`;
  const earlier = s.sidecar.requestsTo("call").length;
  const isIt = ({ fields }: Request) => args !== undefined || JSON.stringify(fields).includes(`"text of ${ref}"`);
  s.send({ do: "call", ref, name, args: args ?? { text: `text of ${ref}` } });
  return { ref, requests: () => s.sidecar.requestsTo("call").slice(earlier).filter(isIt) };
}

export async function arrival(s: Session, { ref, requests }: Call): Promise<Request> {
  const problem = "The call did not reach the sidecar with its token and its arguments.";
  await s.until(() => requests().length || s.app.endings.has(ref), problem);
  const [request] = requests();
  if (!request) throw new Violation(problem, { actual: show(s.app.endings.get(ref)) });
  return request;
}

export async function endingOf(s: Session, { ref }: Call, after: string): Promise<Ending> {
  await s.until(() => s.app.endings.has(ref), `The application got neither a result nor an error after ${after}.`);
  return s.app.endings.get(ref) as Ending;
}

/** Makes a call and gives it this reply. If the client sends it again, it succeeds. */
export async function answerCall(s: Session, reply: Reply | ((request: Request) => Reply), after: string) {
  s.sidecar.intercept("call", reply, 1);
  const call = startCall(s);
  await arrival(s, call);
  return { ...(await endingOf(s, call, after)), call };
}

/** Starts two calls and holds them. The second is left out if the client keeps it back. */
export async function holdTwoCalls(s: Session): Promise<{ call: Call; request: Request }[]> {
  const { stop } = s.sidecar.intercept("call");
  const first = startCall(s);
  await arrival(s, first);
  const second = startCall(s);
  await s.within(ALLOWED.prompt + (s.client?.startMs ?? 0), () => second.requests().length);
  stop();
  return [first, second].flatMap((call) =>
    call
      .requests()
      .slice(0, 1)
      .map((request) => ({ call, request })),
  );
}

export function expectResult({ result, error }: Ending, expected: JsonObject): void {
  if (error) throw new Violation("The application got an error for a call that succeeded.", { actual: show(error) });
  for (const [field, value] of Object.entries(expected)) {
    if (isDeepStrictEqual(result?.[field], value)) continue;
    const { path, ...values } = differenceOf(value, result?.[field], `result.${field}`);
    throw new Violation(`The application's ${path} is not what the sidecar answered.`, values);
  }
}

/** Gives a call this reply, for which the application must get an error. */
export async function expectErrorFor(s: Session, reply: Reply, what: string, code?: string): Promise<void> {
  const { result, error, call } = await answerCall(s, reply, what);
  // Whether it was right to send the call again is another requirement's question.
  if (call.requests().length > 1) return;
  if (!error)
    throw new Violation(`The application got a result for ${what}.`, { expected: "an error", actual: show(result) });
  if (code && error.code !== code) {
    throw new Violation(`The application's error for ${what} lacks that code.`, {
      expected: show(code),
      actual: show(error.code),
    });
  }
}

/** It leaves a connection that the client may use again, and what the client sent before it has arrived. */
export async function plainCall(s: Session): Promise<void> {
  const call = startCall(s);
  await arrival(s, call);
  await endingOf(s, call, "a plain result");
}
