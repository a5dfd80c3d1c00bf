// The agent's tools, state and routes, on a core.
import type { IncomingMessage } from "node:http";
import { isDeepStrictEqual } from "node:util";
import type { ToolDefinition } from "../../fixtures/tools/index.ts";
import type { GuiPermissionGateway } from "../../specs/protocol/contract.ts";
import type { GuiHttpMethod, GuiRouteHandler, GuiRouteResult } from "../../specs/protocol/host.ts";
import { UserError } from "../../specs/user-error.ts";
import { Answer } from "../core/api.ts";
import { andThen } from "../core/async.ts";
import { queryOf } from "../core/exchange.ts";
import type { Core } from "../core/index.ts";
import { Refusal } from "../core/refusal.ts";
import { paramsOf, type Routes } from "../core/router.ts";
import { STATE_KEYS, type StateKey, subsystemNamed } from "../core/state.ts";
import { asSent, withGuardedListeners } from "./guards.ts";
import type { AgentTool, StartSidecarOptions } from "./options.ts";

const ANY_OBJECT = { type: "object" };

/** Only the protocol's fields, since whatever else the agent keeps on a tool would be listed too. */
function definitionOf(tool: AgentTool): ToolDefinition {
  const { name, description = "", parameters = ANY_OBJECT, sourceInfo, mutating = true, owner = "agent" } = tool;
  const listed = { name, description, parameters, sourceInfo, guiCallable: tool.guiCallable === true, mutating, owner };
  const execute: AgentTool["execute"] = async (toolCallId, args, signal, onUpdate) =>
    asSent(await tool.execute(toolCallId, args, withGuardedListeners(signal), onUpdate));
  return { ...listed, execute: execute as ToolDefinition["execute"] };
}

export function serveTools(core: Core, options: StartSidecarOptions, closing: AbortSignal): void {
  const { tools = [], gateway, fixtures = false } = options;

  /** With a list that is ready it does not wait, so that no cancel can overtake its call. */
  function refresh(): void | Promise<void> {
    return andThen(typeof tools === "function" ? tools() : tools, (now) => {
      if (closing.aborted) throw new Refusal("no_context", "The sidecar is stopping");
      core.tools.register({ tools: now.map(definitionOf), fixtures, authorize: gateway && authorize });
    });
  }

  const authorize: GuiPermissionGateway["authorize"] = async (name, args, signal) => {
    const answer = (await gateway?.authorize(name, args, withGuardedListeners(signal))) ?? { block: false };
    if (answer.block === true) return answer as { block: true; reason: string };
    // `false` could mean either.
    if (answer.block !== false) throw new Error("The gateway must give undefined or {block: true, reason}");
    // A person may have taken minutes to answer.
    await refresh();
    if (!core.tools.find(name)) throw new Refusal("stale_tool", "The tool was withdrawn during authorization");
    return undefined;
  };

  const { routes } = core.router;
  for (const [name, route] of Object.entries(routes).filter(([name]) => name.includes(" /tools"))) {
    routes[name] = (body, request) => andThen(refresh(), () => route(body, request));
  }
}

/** The health and the state are read for each request. */
export function serveState(core: Core, { sessionId, state, gateway, getHealth }: StartSidecarOptions): void {
  const mode = () => gateway?.mode() ?? null;
  const readOwn = async (key: StateKey) => asSent(await (key === "approvalMode" ? mode() : state?.[key]?.()));

  /** What `conformance-set-state` has laid over the agent's values. */
  const overlay = new Map<StateKey, unknown>();
  core.state.set = (key, value) => {
    overlay.set(key, value);
    // That is how the gate puts a value back, and the agent's changes must show again.
    readOwn(key).then(
      (own) => isDeepStrictEqual(own, overlay.get(key)) && overlay.delete(key),
      () => {},
    );
  };

  async function read(keys: readonly StateKey[]): Promise<object> {
    const entryOf = async (key: StateKey) => [key, overlay.has(key) ? overlay.get(key) : await readOwn(key)];
    return Object.fromEntries(await Promise.all(keys.map(entryOf)));
  }

  const { routes } = core.router;
  routes["GET /health"] = () =>
    andThen(getHealth?.(), (extra) =>
      andThen(mode(), (approvalMode) => ({ approvalMode, ...(extra && asSent(extra)), healthy: true, sessionId })),
    );
  routes["GET /state"] = async () => ({ ...(await read(STATE_KEYS)), sessionId });
  routes["GET /state/:sub"] = (_, { param }) => read([subsystemNamed(`${param}`)]);
}

const withoutNames = (route: string) => route.replace(/\/:[^/]*/g, "/:");

/** It is behind the token like the others, and takes the place of a route that answers the same requests. */
export function addRoute(routes: Routes, method: GuiHttpMethod, pattern: string, handler: GuiRouteHandler): void {
  if (!/^(GET|POST) \/[^?#]*$/.test(`${method} ${pattern}`) || typeof handler !== "function") {
    throw new UserError("registerRoute takes GET or POST, a path that begins with / and has no query, and a function");
  }
  // Escaped as a client would send it.
  const route = `${method} ${new URL(`http://sidecar${pattern}`).pathname}`;
  const replaced = Object.keys(routes).find((other) => withoutNames(other) === withoutNames(route));
  routes[replaced ?? route] = async (_, request) => {
    const { path, body, raw } = request;
    const params = paramsOf(route, `${method} ${path}`) ?? {};
    return answerOf((await handler({ params, query: queryOf(request), body, raw: raw as IncomingMessage })) ?? {});
  };
}

function answerOf({ result, error, code, ...given }: GuiRouteResult): Answer {
  const failed = error !== undefined && error !== null;
  const { status = failed ? 400 : 200 } = given;
  if (!(Number.isInteger(status) && status >= 200 && status < 600)) throw new Error(`${status} is no status to end on`);
  if (failed) return new Answer(status, { ok: false, error: String(error), code });
  return new Answer(status, { ok: true, result: asSent(result) });
}
