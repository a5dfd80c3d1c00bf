import { Refusal } from "../../../mock-server/core/refusal.ts";
import { answerInstead, intercept } from "../variant/changes.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "routing.unknown-route",
    "matches routes by their beginning",
    "(made up from /health/) answered 200",
    intercept((req) => {
      if (req.url.startsWith("/health")) req.url = "/health";
    }),
  ),
  defect("routing.unknown-route", "gives an unknown POST route another code", "answered 404 not_invocable", {
    "router.notFound": (notFound) => (req) =>
      req.method === "POST" ? Promise.reject(new Refusal("not_invocable", "No")) : notFound(req),
  }),
  defect("routing.wrong-method", "reads a subsystem on POST", "POST /state/swarm answered 200", {
    "router.routes": (routes, { state }) => ({
      ...routes,
      "POST /state/:sub": (_, { param }) => state.subsystem(String(param)),
    }),
  }),
  defect(
    "routing.wrong-method",
    "answers DELETE /health",
    "DELETE /health answered 200",
    intercept((req) => {
      if (req.method === "DELETE") req.method = "GET";
    }),
  ),
  defect(
    "routing.only-post-calls",
    "calls a tool on PUT",
    "PUT /tools/conformance-echo answered 200",
    intercept((req) => {
      if (req.method === "PUT") req.method = "POST";
    }),
  ),
  defect(
    "routing.malformed-path",
    "answers a malformed path with 500",
    "GET /state/%zz answered 500 internal",
    answerInstead("bad_request", "internal"),
  ),
  defect("routing.escaped-name", "decodes the name twice", "/state/%2574odos answered 200", {
    "router.find": (find) => (req) => {
      const route = find(req);
      req.param &&= req.param.replace(/%[\da-f]{2}/gi, decodeURIComponent);
      return route;
    },
  }),
  defect("routing.escaped-name", "does not decode the name", "answered 404 unknown_subsystem", {
    "router.find": (find) => (req) => {
      const route = find(req);
      req.param &&= req.path.split("/").at(-1);
      return route;
    },
  }),
];
