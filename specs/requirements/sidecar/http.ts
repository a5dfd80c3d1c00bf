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
    "Asks whether it still answers whenever a check fails, and once more after the last check.",
  ),
  core.must(
    "http.survives-malformed-path",
    "R",
    "It keeps serving after a malformed path.",
    "Sends paths with broken percent-encoding and with nothing but slashes, each followed by `GET /health`.",
  ),
  core.must(
    "http.survives-oversize-body",
    "R",
    "It keeps serving after a body over 2 MiB.",
    "Sends 3 MiB to `/cancel`, with a length and chunked, each followed by `GET /health`.",
  ),
  core.must(
    "http.survives-dropped-connection",
    "R",
    "It keeps serving after a client drops its connection.",
    "Closes and resets connections inside the headers, inside a body, before the reply and on a stream, then asks for `/health`.",
  ),
  core.must(
    "http.half-sent-request",
    "R",
    "It keeps serving while another request is half sent.",
    "Leaves one request inside its headers and one inside its body, and meanwhile uses `/health` and `/cancel`.",
  ),
  core.must(
    "http.connection-reuse",
    "S",
    "On a connection that it keeps open, the body of a refused request does not spill into the next request.",
    "Sends a POST that is refused, then `GET /health` on the same connection. Closing the connection is fine.",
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
    "On a connection that it keeps open, a request that arrives together with the one before it is answered too.",
    "Sends `GET /health` with a request to each route behind it in the same write. Closing the connection after the first reply is fine.",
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
    "Sends requests in pieces, cut inside the first line, inside a header, inside the blank line and before the body.",
  ),
];
