import { type AddressInfo, createServer } from "node:net";
import type { Request } from "express";
import type { PartOverrides } from "../../../mock-server/sidecar.ts";
import { changeReply, fault, intercept, runAnyway } from "./fault.ts";

const openRoute = (isOpen: (req: Request) => boolean): PartOverrides => ({
  authenticate: (authenticate) => (req, body) => isOpen(req) || authenticate(req, body),
});
const ignoreToken = (ignored: (req: Request) => boolean): PartOverrides => ({
  credential: (credential) => (req, body) => (ignored(req) ? undefined : credential(req, body)),
});
const alsoAccept = (accepts: (given: string, token: string) => boolean): PartOverrides => ({
  tokenMatches:
    (matches, { settings }) =>
    (given) =>
      matches(given) || (!!given && accepts(given, settings.token)),
});

/** Answers 403, and does what was asked all the same. */
const refuseButAct: PartOverrides = {
  accept: (accept, context) => async (req) => {
    if (req.method !== "POST") return accept(req);
    const body = await context.body(req);
    if (context.authenticate(req, body)) return body;
    runAnyway(context, req.params.name, body.args);
    context.calls.cancel(String(body.invokeId));
    return accept(Object.assign(req, { headers: { authorization: "Bearer refused" } }));
  },
};

export const AUTH_FAULTS = [
  fault(
    "auth.bearer",
    "ignores the header",
    ignoreToken((req) => !!req.headers.authorization),
  ),
  fault(
    "auth.bearer",
    "ignores the header on the stream",
    ignoreToken((req) => req.path === "/events" && !!req.headers.authorization),
  ),
  fault(
    "auth.query",
    "ignores the query on a POST",
    ignoreToken((req) => req.method === "POST" && req.url.includes("session=")),
  ),
  fault("auth.body", "ignores the body's token", { credential: (credential) => (req) => credential(req) }),
  fault(
    "auth.call-with-any-form",
    "takes no query token for a real tool",
    ignoreToken((req) => /conformance.*session=/.test(req.url)),
  ),
  fault(
    "auth.missing-token",
    "lets a client resume without one",
    openRoute((req) => !!req.headers["last-event-id"]),
  ),
  fault(
    "auth.missing-token",
    "leaves /health open",
    openRoute((req) => req.path === "/health"),
  ),
  fault(
    "auth.missing-token",
    "leaves the stream open",
    openRoute((req) => req.path === "/events"),
  ),
  fault(
    "auth.missing-token",
    "leaves one subsystem open",
    openRoute((req) => req.path === "/state/swarm"),
  ),
  fault(
    "auth.missing-token",
    "leaves /cancel open",
    openRoute((req) => req.path === "/cancel"),
  ),
  fault(
    "auth.missing-token",
    "leaves the call route open",
    openRoute((req) => req.path.startsWith("/tools/")),
  ),
  fault(
    "auth.empty-token",
    "lets an empty query token in",
    openRoute((req) => req.url.endsWith("session=")),
  ),
  fault(
    "auth.wrong-token",
    "takes any ?token=",
    openRoute((req) => req.url.includes("?token=")),
  ),
  fault(
    "auth.wrong-token",
    "compares only the length",
    alsoAccept((given, token) => given.length === token.length),
  ),
  fault(
    "auth.wrong-token",
    "throws on a token with more bytes",
    alsoAccept((given) => given.includes("é") && JSON.parse(given)),
  ),
  fault("auth.wrong-token", "lets true in as a body token", {
    authenticate: (authenticate) => (req, body) => body?.token === true || authenticate(req, body),
  }),
  fault(
    "auth.near-token",
    "trims the token",
    alsoAccept((given, token) => given.trim() === token),
  ),
  fault(
    "auth.near-token",
    "takes a prefix of the token",
    alsoAccept((given, token) => token.startsWith(given)),
  ),
  fault(
    "auth.near-token",
    "takes anything that holds the token",
    alsoAccept((given, token) => given.includes(token)),
  ),
  fault(
    "auth.near-token",
    "ignores letter case",
    alsoAccept((given, token) => given.toLowerCase() === token.toLowerCase()),
  ),
  fault(
    "auth.near-token",
    "compares the first eight characters",
    alsoAccept((given, token) => given.startsWith(token.slice(0, 8))),
  ),
  fault("auth.no-tool-runs", "runs the tool after refusing", refuseButAct),
  fault(
    "auth.no-tool-runs",
    "leaves the call route open",
    openRoute((req) => req.path.startsWith("/tools/")),
  ),
  fault("auth.no-call-cancelled", "cancels after refusing", refuseButAct),
  fault(
    "auth.no-leak",
    "says which token it expected",
    changeReply("unauthorized", ({ body }, _, { settings }) => ({
      body: String(body).replace("wrong", `not ${settings.token}`),
    })),
  ),
  fault(
    "auth.no-leak",
    "names the token in a header",
    changeReply("unauthorized", ({ headers }, _, { settings }) => ({
      headers: { ...headers, link: `</?session=${settings.token}>` },
    })),
  ),
  // A listener on all addresses would open a test to the network. This answers on 127.0.0.2, which is how one shows.
  fault("auth.loopback-only", "answers on a second address", {
    prepare: (_, context) => () => {
      const { server } = context;
      const second = createServer((socket) => server.emit("connection", socket)).unref();
      server.on("listening", () => second.listen((server.address() as AddressInfo).port, "127.0.0.2"));
      server.on("close", () => second.close());
    },
  }),
  fault(
    "auth.lowercase-bearer",
    "wants a capital B",
    ignoreToken((req) => !!req.headers.authorization?.startsWith("bearer")),
  ),
  fault("auth.host-header", "does not look at Host", { hostAllowed: () => () => true }),
  fault("auth.host-header", "looks only at how Host begins", {
    hostAllowed: () => (host) => /^(localhost|127\.0\.0\.1)/.test(host ?? ""),
  }),
  fault("auth.cors", "grants CORS to the origin null", { originAllowed: () => (origin) => origin === "null" }),
  fault("auth.cors", "grants CORS to any origin", { originAllowed: () => () => true }),
  fault("auth.cors", "grants CORS on the stream", {
    streamHeaders: (headers) => ({ ...headers, "access-control-allow-origin": "*" }),
  }),
  fault(
    "auth.token-not-logged",
    "logs each request's URL",
    intercept((req) => void console.error(req.url)),
  ),
  fault("auth.token-not-logged", "prints its token as it starts", {
    prepare:
      (_, { settings }) =>
      () =>
        console.log(`token ${settings.token}`),
  }),
];
