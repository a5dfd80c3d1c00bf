// A faulty sidecar is the mock with a part replaced or wrapped. These are the wrappings that many of them share.
import type { Request, Response } from "express";
import type {
  Call,
  Context,
  Ending,
  PartOverrides,
  Reply,
  SidecarOptions,
  SseEvent,
} from "../../../mock-server/sidecar.ts";
import { Refusal } from "../../../mock-server/sidecar.ts";
import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";

export interface Fault {
  /** The id of the check that must catch it. */
  breaks: string;
  /** What it does wrong. */
  does: string;
  options: SidecarOptions;
}

export function fault(
  breaks: string,
  does: string,
  parts: PartOverrides | PartOverrides[],
  settings: SidecarOptions = {},
): Fault {
  return { breaks, does, options: { ...settings, parts } };
}

export const pause = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms).unref());
export const never = () => new Promise<never>(() => {});
export const isFixture = (call: Pick<Call, "tool">, fixture: Fixture) => call.tool.name === FIXTURE_TOOLS[fixture];
export const lostItsClient = ({ signal }: Call) => String(signal.reason).includes("caller has gone");

/** Changes the replies with that error code or, for `ok`, the successes. */
export function changeReply(
  code: string,
  change: (reply: Reply, req: Request, context: Context) => Partial<Reply>,
): PartOverrides {
  return {
    reply: (reply, context) => (outcome, req) => {
      const usual = reply(outcome, req);
      return (outcome instanceof Refusal ? outcome.code : "ok") === code
        ? { ...usual, ...change(usual, req, context) }
        : usual;
    },
  };
}

/** Answers with another failure, or with a result, in place of the failure with that code. */
export function answerInstead(
  code: string,
  instead: string | { result: unknown },
  when = (_req: Request) => true,
): PartOverrides {
  const replacement = typeof instead === "string" ? new Refusal(instead, "Something else") : instead;
  return {
    reply: (reply) => (outcome, req) =>
      reply(outcome instanceof Refusal && outcome.code === code && when(req) ? replacement : outcome, req),
  };
}

/** Changes the result of one route, such as `GET /health`. */
export function changeResult(
  route: string,
  change: (result: Record<string, unknown>, req: Request) => unknown,
): PartOverrides {
  return {
    routes: (routes) => ({
      ...routes,
      [route]: async (request) => change((await routes[route]?.(request)) as Record<string, unknown>, request.req),
    }),
  };
}

/** Sees each request first, and keeps it by returning true. */
export function intercept(
  handle: (req: Request, res: Response, context: Context) => boolean | undefined,
): PartOverrides {
  return { front: (front, context) => (req, res, next) => handle(req, res, context) || front(req, res, next) };
}

/** Stops serving, as a process does that has crashed. */
export function crash({ server }: Context): true {
  server.close().closeAllConnections();
  return true;
}

/** Changes the payload of each event of one name. `undefined` drops the event. */
export function changeEvent(name: string, change: (payload: Record<string, unknown>) => unknown): PartOverrides {
  return {
    pushEvent: (pushEvent) => (eventName, payload) => {
      const changed = eventName === name ? change(payload as Record<string, unknown>) : payload;
      if (changed !== undefined) pushEvent(eventName, changed);
    },
  };
}

export function changeFrame(change: (frame: string, event: SseEvent) => string): PartOverrides {
  return { encode: (encode) => (event) => change(encode(event), event) };
}

/** Never gives back the slot of a call that ends in this way. Its id is freed as usual. */
export function leakSlot(when: (ending: Ending, call: Call) => boolean): PartOverrides {
  return {
    calls: (calls, { settings }) => ({
      ...calls,
      release(call, ending) {
        calls.release(call, ending);
        if (when(ending, call)) settings.maxConcurrent--;
      },
    }),
  };
}

/** Runs a tool behind the back of the call's own handling. */
export function runAnyway({ tools }: Context, name: unknown, args: unknown): void {
  const tool = tools().find((known) => known.name === name);
  tool?.execute("stray", Object(args), new AbortController().signal, () => {}).catch(() => {});
}

/** The call as its gateway or tool sees it when the abort does not reach them. */
export function deaf(call: Call): Call {
  return new Proxy(call, {
    get: (_, key) => (key === "signal" ? new AbortController().signal : Reflect.get(call, key)),
  });
}
