import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_REPLY =
  "Asks for successes and for failures, some of which may quote awkward text. It also judges every reply of every other check.";
const EVERY_SPELLING = "The other checks spell their requests in these ways too, as the seed decides.";

export const HTTP_REQUIREMENTS = [
  core.must(
    "envelope.content-type",
    "CS",
    "Every reply but the stream, errors included, has the type `application/json`.",
    EVERY_REPLY,
  ),
  core.must("envelope.utf8", "S", "Every reply is valid UTF-8.", EVERY_REPLY),
  core.must(
    "envelope.json",
    "CS",
    "Every reply is one strict JSON value, at most 500 levels deep: no `NaN`, no byte order mark, nothing after it.",
    EVERY_REPLY,
  ),
  core.must(
    "envelope.shape",
    "C",
    "A 2xx reply has `ok: true` and a `result`. Any other has `ok: false` and a string `error`.",
    EVERY_REPLY,
  ),
  core.must(
    "envelope.error-codes",
    "GR",
    "An error code of the protocol comes with its own status, and 413, 429 and 499 come with their code.",
    EVERY_REPLY,
  ),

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

  core.must(
    "routing.unknown-route",
    "R",
    "With a good token, an unknown route is 404 `not_found`.",
    "Sends GET and POST to made-up paths, some of which begin like real ones.",
  ),
  core.must(
    "routing.wrong-method",
    "R",
    "A wrong method on a known path is refused with 404 or 405.",
    "Sends POST to the routes that read and GET to the others. PUT and DELETE go to `/health` and `/cancel` or, given the fixture tools, to all.",
  ),
  invoke.must(
    "routing.only-post-calls",
    "R",
    "Only a POST calls a tool.",
    "Sends GET and PUT to a fixture tool's path, and reads in `conformance-log` that it did not run.",
  ),
  core.should(
    "routing.malformed-path",
    "S",
    "A malformed path such as `/state/%zz` is answered with a 4xx.",
    "Sends broken percent-encoding under `/state/` and `/tools/`.",
    "answers 500",
  ),
  core.should(
    "routing.escaped-name",
    "RS",
    "The name in `/tools/:name` and `/state/:sub` is percent-decoded, once.",
    "Asks for `/state/%74odos` and, given the fixture tools, calls `conformance%2Decho`. With the `%` escaped too, each must be unknown.",
  ),

  core.must(
    "body.malformed",
    "R",
    "A body that is not JSON is 400 `invalid_body`.",
    "Sends cut-off JSON, JSON with text after it, and form data to each POST route.",
  ),
  core.should(
    "body.strict-json",
    "RS",
    "A body that only a lenient parser takes for JSON is 400 `invalid_body` too. A `NaN` that gets in would spoil every reply that holds it.",
    "Sends `NaN`, a trailing comma, single quotes and a comment.",
  ),
  core.must(
    "body.not-object",
    "R",
    "A body that is JSON but not an object is 400 `invalid_body`.",
    "Sends an array, `null`, a string, numbers and booleans to each POST route.",
  ),
  core.must(
    "body.empty",
    "R",
    "An empty body counts as `{}`.",
    "Expects the answers that `{}` gets from each POST route.",
  ),
  core.must(
    "body.any-json",
    "S",
    "A body may be spelled in any way that JSON allows: with white space and line breaks, keys in any order, and any escapes.",
    `Sends each POST route each of these spellings. ${EVERY_SPELLING}`,
  ),
  core.must(
    "body.json-type",
    "RS",
    "A body of the type `application/json` is accepted with or without `charset=utf-8`.",
    `Sends each POST route the parameter with and without a space, and in either letter case. ${EVERY_SPELLING}`,
  ),
  core.should(
    "body.any-type",
    "R",
    "A body with any other `Content-Type`, or none, is read as JSON.",
    "Sends JSON with the type of a form, as `curl -d` does, as plain text, with the type in capitals, and with no type.",
  ),
  core.must(
    "body.large",
    "R",
    "A body of up to 2 MiB is read whole.",
    "Sends exactly 2,097,152 bytes to each POST route, with the field that matters, or the token, at the very end.",
  ),
  core.must(
    "body.chunked",
    "S",
    "A body in chunked transfer encoding is read whole.",
    "Sends a small body and one of 2 MiB to each POST route in several chunks, and one with a chunk extension and a trailer. The other checks send chunks too, as the seed decides.",
  ),
  core.must(
    "body.split-character",
    "SR",
    "A body is read whole when it arrives in pieces that split a multi-byte character.",
    "Sends each POST route a body in pieces with pauses between them, cut inside characters.",
  ),
  invoke.must(
    "body.reaches-tool",
    "SR",
    "Bodies reach the tool unchanged, however large they are and however they are spelled, chunked or split.",
    "Sends awkward text to `conformance-echo` in each of those ways and compares what comes back.",
  ),
  core.should(
    "body.oversize",
    "R",
    "A body over 2 MiB gets a 413 `body_too_large` that the client can read.",
    "Sends one byte too many, with a length and chunked. One readable answer in three tries is enough.",
    "resets the connection",
  ),
];
