import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_REPLY =
  "Asks for successes and for failures, some of which may quote awkward text. It also judges every reply of every other check.";

export const HTTP_REQUIREMENTS = [
  core.should("http.no-store", "R", "JSON replies carry `Cache-Control: no-store`.", EVERY_REPLY),
  core.must(
    "http.stays-up",
    "R",
    "The sidecar keeps serving, whatever it is sent.",
    "Asks whether it still answers whenever a check fails. After the last check it sends what is not UTF-8, not HTTP or nested without end, and asks every route.",
  ),
  core.must(
    "http.survives-malformed-path",
    "R",
    "It keeps serving after a malformed path.",
    "Sends paths with broken percent-encoding and with nothing but slashes, and asks every route afterwards.",
  ),
  core.must(
    "http.survives-oversize-body",
    "R",
    "It keeps serving after a body over 2 MiB.",
    "Sends 3 MiB to each POST route, with a length and chunked, and asks every route afterwards.",
  ),
  core.must(
    "http.survives-dropped-connection",
    "R",
    "It keeps serving after a client drops its connection.",
    "Closes and resets connections inside the headers, inside a body, before the reply and inside it, on every route. Then it asks them all.",
  ),
  core.must(
    "http.half-sent-request",
    "R",
    "It keeps serving while another request is half sent.",
    "Leaves one request inside its headers, and one to each POST route inside its body, and meanwhile uses every route.",
  ),
  core.must(
    "http.connection-reuse",
    "S",
    "On a connection that it keeps open, the body of a refused request does not spill into the next request.",
    "Sends each POST route requests that are refused in each way, with a length and in chunks, and others after each on the same connection. Closing the connection is fine.",
  ),
  invoke.must(
    "http.one-reply",
    "S",
    "A request gets exactly one reply, also when its tool or the gateway ends after the call was answered.",
    "Keeps the connection of each call in the table of calls until the tool and the gateway are done, and then uses it for another request.",
  ),
  core.must(
    "http.pipelined",
    "S",
    "On a connection that it keeps open, a request that arrives before the reply to the one before it is answered too, in its turn.",
    "Sends `GET /health` with a request to each route behind it in the same write, and a request while `conformance-wait` runs. Closing the connection after the first reply is fine.",
  ),
  core.must(
    "http.any-headers",
    "S",
    "Header names are read in any letter case, and headers that the sidecar does not know are ignored.",
    "Uses every route with the names in lower case, capitalised and in upper case, and with a browser's headers and 4 kB of cookies. The other checks vary their headers too, as the seed decides.",
  ),
  core.must(
    "http.split-request",
    "S",
    "A request is understood wherever the network cuts it.",
    "Sends each route a request in pieces, cut inside the first line, inside a header, inside the blank line and before the body.",
  ),
];
