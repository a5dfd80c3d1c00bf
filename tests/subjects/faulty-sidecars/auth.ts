import { type AddressInfo, createServer } from "node:net";
import type { Request } from "../../../mock-server/core/exchange.ts";
import { changeReply, intercept, runAnyway } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { defect } from "./defect.ts";

const openRoute = (isOpen: (req: Request) => boolean): Changes => ({
  "access.authenticate": (authenticate) => (req) => isOpen(req) || authenticate(req),
});

const ignoreToken = (ignored: (req: Request) => boolean): Changes => ({
  "access.credential": (credential) => (req) => (ignored(req) ? undefined : credential(req)),
});

const alsoAccept = (accepts: (given: string, token: string) => boolean): Changes => ({
  "access.tokenMatches":
    (matches, { settings }) =>
    (given) =>
      matches(given) || (!!given && accepts(given, settings.token)),
});

/** Answers 403, and does what was asked all the same. */
const refuseButAct: Changes = {
  "access.accept": (accept, parts) => async (req) => {
    if (req.method !== "POST") return accept(req);
    const body = await parts.bodies.read(req);
    req.body = body;
    if (parts.access.authenticate(req)) return;
    runAnyway(parts, req.param, body.args);
    parts.calls.cancel(String(body.invokeId));
    return accept(Object.assign(req, { headers: { authorization: "Bearer refused" } }));
  },
};

const alsoOn = (address: string): Changes => ({
  prepare({ server: { http: server } }) {
    const second = createServer((socket) => server.emit("connection", socket)).unref();
    server.on("listening", () => second.listen((server.address() as AddressInfo).port, address));
    server.on("close", () => second.close());
  },
});

export default [
  defect(
    "auth.bearer",
    "ignores the header",
    "with the token in the header answered 403 unauthorized",
    ignoreToken((req) => !!req.headers.authorization),
  ),
  defect(
    "auth.bearer",
    "ignores the header on the stream",
    "with the token in the header answered 403 unauthorized",
    ignoreToken((req) => req.path === "/events" && !!req.headers.authorization),
  ),
  defect(
    "auth.query",
    "ignores the query on a POST",
    "with the token in the query answered 403 unauthorized",
    ignoreToken((req) => req.method === "POST" && req.url.includes("session=")),
  ),
  defect("auth.body", "ignores the body's token", "with the token in the body answered 403 unauthorized", {
    "access.credential": (credential) => (req) => credential({ ...req, body: undefined }),
  }),
  defect(
    "auth.call-with-any-form",
    "takes no query token for a real tool",
    "with the token in the query answered 403 unauthorized",
    ignoreToken((req) => /conformance.*session=/.test(req.url)),
  ),
  defect(
    "auth.missing-token",
    "lets a client resume without one",
    "GET /events with no token answered 200",
    openRoute((req) => !!req.headers["last-event-id"]),
  ),
  defect(
    "auth.missing-token",
    "leaves /health open",
    "GET /health with no token answered 200",
    openRoute((req) => req.path === "/health"),
  ),
  defect(
    "auth.missing-token",
    "leaves the stream open",
    "GET /events with no token answered 200",
    openRoute((req) => req.path === "/events"),
  ),
  defect(
    "auth.missing-token",
    "leaves one subsystem open",
    "GET /state/swarm with no token answered 200",
    openRoute((req) => req.path === "/state/swarm"),
  ),
  defect(
    "auth.missing-token",
    "leaves /cancel open",
    "check the token first",
    openRoute((req) => req.path === "/cancel"),
  ),
  defect(
    "auth.missing-token",
    "leaves the call route open",
    "check the token first",
    openRoute((req) => req.path.startsWith("/tools/")),
  ),
  defect(
    "auth.empty-token",
    "lets an empty query token in",
    "with an empty token in the query answered 200",
    openRoute((req) => req.url.endsWith("session=")),
  ),
  defect(
    "auth.wrong-token",
    "takes any ?token=",
    "answered 200",
    openRoute((req) => req.url.includes("?token=")),
  ),
  defect(
    "auth.wrong-token",
    "compares only the length",
    "a wrong token of the right length in the header answered 200",
    alsoAccept((given, token) => given.length === token.length),
  ),
  defect(
    "auth.wrong-token",
    "throws on a token with more bytes",
    "wrong token that is not ASCII in the query answered 500 internal",
    alsoAccept((given) => given.includes("é") && JSON.parse(given)),
  ),
  defect("auth.wrong-token", "lets true in as a body token", "check the token first", {
    "access.authenticate": (authenticate) => (req) => req.body?.token === true || authenticate(req),
  }),
  defect(
    "auth.near-token",
    "trims the token",
    "with the token and a space in the query answered 200",
    alsoAccept((given, token) => given.trim() === token),
  ),
  defect(
    "auth.near-token",
    "takes a prefix of the token",
    "the token without its last character in the header answered 200",
    alsoAccept((given, token) => token.startsWith(given)),
  ),
  defect(
    "auth.near-token",
    "takes anything that holds the token",
    "the token with a character after it in the header answered 200",
    alsoAccept((given, token) => given.includes(token)),
  ),
  defect(
    "auth.near-token",
    "ignores letter case",
    "with the token in another letter case in the header answered 200",
    alsoAccept((given, token) => given.toLowerCase() === token.toLowerCase()),
  ),
  defect(
    "auth.near-token",
    "compares the first eight characters",
    "the token without its last character in the header answered 200",
    alsoAccept((given, token) => given.startsWith(token.slice(0, 8))),
  ),
  defect("auth.no-tool-runs", "runs the tool after refusing", "the calls began to run", refuseButAct),
  defect(
    "auth.no-tool-runs",
    "leaves the call route open",
    "with no token answered 200",
    openRoute((req) => req.path.startsWith("/tools/")),
  ),
  defect("auth.no-call-cancelled", "cancels after refusing", "the call was harmed", refuseButAct),
  defect(
    "auth.no-leak",
    "says which token it expected",
    "with no token reveals the token",
    changeReply("unauthorized", ({ body }, _, { settings }) => ({
      body: String(body).replace("wrong", `not ${settings.token}`),
    })),
  ),
  defect(
    "auth.no-leak",
    "names the token in a header",
    "with no token reveals the token",
    changeReply("unauthorized", ({ headers }, _, { settings }) => ({
      headers: { ...headers, link: `</?session=${settings.token}>` },
    })),
  ),
  // A listener on all addresses would open a test to the network. This answers on 127.0.0.2, which is how one shows.
  defect("auth.loopback-only", "answers on a second address", "also answers on 127.0.0.2", alsoOn("127.0.0.2")),
  defect("auth.loopback-only", "listens on ::1 too", "also answers on [::1]", alsoOn("::1")),
  defect(
    "auth.lowercase-bearer",
    "wants a capital B",
    "with the scheme in lower case answered 403 unauthorized",
    ignoreToken((req) => String(req.headers.authorization).startsWith("bearer")),
  ),
  defect("auth.host-header", "does not look at Host", "answered 200", { "access.checkHost": () => () => {} }),
  defect("auth.host-header", "looks only at how Host begins", "answered 200", {
    "access.checkHost": (check) => (req) =>
      /^(localhost|127\.0\.0\.1)/.test(`${req.headers.host}`) ? undefined : check(req),
  }),
  defect("auth.cors", "grants CORS to the origin null", 'GET /health from null grants CORS to "null"', {
    "server.originAllowed": () => (origin) => origin === "null",
  }),
  defect("auth.cors", "grants CORS to any origin", 'from http://gui.example grants CORS to "http://gui.example"', {
    "server.originAllowed": () => () => true,
  }),
  defect("auth.cors", "grants CORS on the stream", 'from http://gui.example grants CORS to "*"', {
    "streams.headers": (headers) => ({ ...headers, "access-control-allow-origin": "*" }),
  }),
  defect(
    "auth.token-not-logged",
    "logs each request's URL",
    "sidecar printed its token",
    intercept((req) => void console.error(req.url)),
  ),
  defect("auth.token-not-logged", "prints its token as it starts", "sidecar printed its token", {
    prepare: ({ settings }) => console.log(`token ${settings.token}`),
  }),
  defect(
    "auth.query",
    "takes all that follows session= for the token",
    "with the token among other query parameters is not understood",
    {
      "access.credential": (usual) => (req) => /session=(.*)/.exec(req.url)?.[1] ?? usual(req),
    },
  ),
  defect(
    "auth.query",
    "takes only a header on the conversation's stream",
    "GET /conversation/events with the token in the query answered 403",
    {
      "access.credential": (usual) => (req) =>
        req.path === "/conversation/events" && !req.headers.authorization ? undefined : usual(req),
    },
  ),
  defect("auth.query-decoded", "compares the query as it stands", "with the token escaped in the query answered 403", {
    "access.credential": (usual) => (req) => /[?&]session=([^&]+)/.exec(req.url)?.[1] ?? usual(req),
  }),
  defect("auth.query-decoded", "decodes the query twice", "with the token escaped twice answered 200", {
    "access.tokenMatches": (matches) => (given) => matches(given?.replace(/(%[\da-f]{2})+/g, decodeURIComponent)),
  }),
];
