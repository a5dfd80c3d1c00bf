// How pi reads a request.
import { unauthorized } from "../parts/access.ts";
import { isRefusal, type PartOverrides, Refusal } from "../sidecar.ts";

/** Routes that pi matches as text. It matches the others segment by segment, so stray slashes do not count. */
const LITERAL_ROUTES = ["/health", "/events"];

export const piHttpParts: PartOverrides = {
  front: (front) => (req, res, next) => {
    // As in pi, a path or a Host that makes no URL is a 500, and `//x/health` is `/health` on the host `x`.
    const { pathname, search } = new URL(req.url, `http://${req.headers.host ?? "127.0.0.1"}`);
    const tidy = `/${pathname.split("/").filter(Boolean).join("/")}`;
    req.url = (LITERAL_ROUTES.includes(tidy) ? pathname : tidy) + search;
    front(req, res, next);
  },
  hostAllowed: () => () => true,
  cors: () => (_req, _res, next) => next(),
  failure: (failure) => (error, req) =>
    error instanceof URIError ? new Refusal("internal", "URI malformed") : failure(error, req),
  credential: (credential) => (req, body) => {
    if (req.headers.authorization?.startsWith("Bearer ")) return credential(req, body);
    return credential(Object.create(req, { headers: { value: {} } }), body);
  },
  // The route comes first, then the body, and only then the token.
  notFound: () => async (req) => new Refusal("not_found", `No route for ${req.method} ${req.path}`),
  accept: (_, context) => async (req) => {
    const body = req.method === "POST" ? await context.body(req) : {};
    if (!context.authenticate(req, body)) throw unauthorized();
    return body;
  },
  readBody: (readBody) => (req) =>
    readBody(req).catch((error: unknown) => {
      if (isRefusal(error, "body_too_large")) req.socket.resetAndDestroy();
      throw error;
    }),
  // This keeps a BOM, which then fails as JSON.
  decodeBody: () => (chunks) => Buffer.concat(chunks).toString(),
};
