// How pi reads a request: the route comes first, then the body, and only then the token.
import { textOf } from "../../core/bodies.ts";
import type { Request } from "../../core/exchange.ts";
import type { Core } from "../../core/index.ts";
import { isRefusal, Refusal } from "../../core/refusal.ts";
import { coerce } from "./coerce.ts";

/** Routes that pi matches as text. It matches the others segment by segment, so stray slashes do not count. */
const LITERAL_ROUTES = ["/health", "/events"];
const TIMER_OVERFLOW_MS = 2 ** 31;

/** Edits a request until the core takes it as pi takes the original. */
export async function readAsPi(request: Request, { router, bodies, tools }: Core): Promise<void> {
  // As in pi, a path or a Host that makes no URL is a 500, and `//x/health` is `/health` on the host `x`.
  const { pathname } = new URL(request.url, `http://${request.headers.host ?? "127.0.0.1"}`);
  const tidy = `/${pathname.split("/").filter(Boolean).join("/")}`;
  request.path = LITERAL_ROUTES.includes(tidy) ? pathname : tidy;
  request.headers = headersAsPi(request.headers);
  try {
    if (!router.find(request)) throw new Refusal("not_found", `No route for ${request.method} ${request.path}`);
  } catch (error) {
    throw isRefusal(error, "bad_request") ? new Refusal("internal", "URI malformed") : error;
  }
  if (request.method !== "POST") return;

  // This keeps a BOM, which then fails as JSON.
  const body = bodies.parse(textOf(await bodies.collect(request), { ignoreBOM: true }));
  const tool = request.path.startsWith("/tools/") && tools.find(`${request.param}`);
  if (tool) body.args = coerce(tool.parameters, body.args);
  if (typeof body.timeoutMs === "number" && body.timeoutMs >= TIMER_OVERFLOW_MS) body.timeoutMs = 1;
  if (request.path === "/cancel" && body.invokeId === "") body.invokeId = undefined;
  request.body = body;
  // A call goes on when its caller has gone.
  request.onClose = () => {};
}

function headersAsPi({ host: _, authorization, "last-event-id": cursor, ...others }: Request["headers"]) {
  return {
    ...others,
    authorization: `${authorization}`.startsWith("Bearer ") ? authorization : undefined,
    "last-event-id": `${Math.min(Math.floor(Number(cursor)), Number.MAX_SAFE_INTEGER)}`,
  };
}
