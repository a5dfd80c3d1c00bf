import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const lifecycle = inProfile("lifecycle");
const WITH_CONTROL =
  "on every route and in every place that can hold a token. The same request with the token must get through.";

export const AUTH_REQUIREMENTS = [
  core.must(
    "auth.bearer",
    "G",
    "On every route, the token is accepted as `Authorization: Bearer TOKEN`.",
    "Uses every route with the token there alone.",
  ),
  core.must(
    "auth.query",
    "G",
    "On every route, the token is accepted as `?session=TOKEN`.",
    "Uses every route with the token there, alone and among other parameters.",
  ),
  core.must(
    "auth.query-decoded",
    "S",
    "The value of `?session=` is percent-decoded, once.",
    "Uses every route with each character of the token escaped. With the `%` escaped too, it must be refused.",
  ),
  core.must(
    "auth.body",
    "G",
    "On every POST route, the token is accepted as the field `token` of the body.",
    "Uses every POST route with the token there alone.",
  ),
  invoke.must(
    "auth.call-with-any-form",
    "G",
    "A tool can be called with the token in any of its three places.",
    "Calls `conformance-echo` once for each place.",
  ),
  core.must(
    "auth.missing-token",
    "G",
    "On every route, a request with no token is 403 `unauthorized`.",
    "Uses every route and subsystem, and resumes the stream, with no token. The same request with the token must get through.",
  ),
  core.must(
    "auth.empty-token",
    "G",
    "On every route, an empty token is 403 `unauthorized`.",
    `Sends an empty token ${WITH_CONTROL}`,
  ),
  core.must(
    "auth.wrong-token",
    "G",
    "On every route, a wrong token is 403 `unauthorized`.",
    `Sends unrelated tokens of several lengths, and body tokens that are not strings, ${WITH_CONTROL}`,
  ),
  core.must(
    "auth.near-token",
    "G",
    "On every route, a token that is almost right is 403 `unauthorized`.",
    `Sends the token cut short, extended, padded, with one character changed and in another letter case, ${WITH_CONTROL}`,
  ),
  invoke.must(
    "auth.no-tool-runs",
    "G",
    "A call with a bad token is 403 `unauthorized`, and the tool does not run.",
    "Calls `conformance-echo` with every kind of bad token, then reads `conformance-log`.",
  ),
  invoke.must(
    "auth.no-call-cancelled",
    "G",
    "A cancel with a bad token is 403 `unauthorized`, and the call goes on.",
    "Tries every kind of bad token on a running call, which must then still be there to cancel.",
  ),
  core.must(
    "auth.no-leak",
    "U",
    "No refusal reveals the token to a request that did not hold it.",
    "Searches the headers and body of every reply to a request that did not hold the token.",
  ),
  core.must(
    "auth.loopback-only",
    "C",
    "The sidecar listens on 127.0.0.1 only.",
    "Connects to its port on 127.0.0.2 and on ::1, and looks for the port in the system's list of listening sockets. Nothing is sent to any other address.",
  ),
  core.should(
    "auth.lowercase-bearer",
    "S",
    "The scheme `bearer` is accepted in lower case.",
    "Uses every route with `Authorization: bearer TOKEN`.",
    "answers 403",
  ),
  core.should(
    "auth.host-header",
    "U",
    "A request whose `Host` names no loopback host is refused, which stops DNS rebinding.",
    "Sends foreign hosts, some of which begin like loopback ones, over the same loopback connection. Any 4xx will do.",
    "does not look at `Host`",
  ),
  core.should(
    "auth.cors",
    "U",
    "CORS is granted to no origin outside loopback.",
    "Sends requests and preflights from foreign origins and from `null`, and reads `Access-Control-Allow-Origin`.",
  ),
  lifecycle.should(
    "auth.token-not-logged",
    "U",
    "The token stays out of the sidecar's standard output and standard error.",
    "Sends the token in each of its places, also with requests that fail, stops the sidecar, and searches all that it printed on every start. Only a graceful stop shows all of that, so without one it never passes.",
  ),
];
