import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_REPLY = "Asks for successes and failures, and also judges every reply of every other check.";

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
    "Every reply is one strict JSON value: no `NaN`, no byte order mark, nothing after it.",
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
    "Asks whether it still answers whenever a request gets no reply, and once more after the last check.",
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
    "Sends POST to the routes that read, GET to `/cancel`, and PUT and DELETE to `/health` and `/cancel`.",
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
  core.must(
    "body.malformed",
    "R",
    "A body that is not JSON is 400 `invalid_body`.",
    "Sends cut-off JSON, JSON with text after it, and form data to `/cancel` and to a tool that does not exist.",
  ),
  core.must(
    "body.not-object",
    "R",
    "A body that is JSON but not an object is 400 `invalid_body`.",
    "Sends an array, `null`, a string, a number and a boolean to the same two routes.",
  ),
  core.must(
    "body.empty",
    "R",
    "An empty body counts as `{}`.",
    "Expects the answers that `{}` gets from the same two routes.",
  ),
  core.must(
    "body.large",
    "R",
    "A body of up to 2 MiB is read whole.",
    "Sends exactly 2,097,152 bytes to `/cancel`, with the `invokeId` at the very end.",
  ),
  core.must(
    "body.chunked",
    "S",
    "A body in chunked transfer encoding is read whole.",
    "Sends a small body and one of 2 MiB to `/cancel` in several chunks.",
  ),
  core.must(
    "body.split-character",
    "SR",
    "A body is read whole when it arrives in pieces that split a multi-byte character.",
    "Sends `/cancel` a body in pieces with pauses between them, cut inside characters.",
  ),
  invoke.must(
    "body.reaches-tool",
    "SR",
    "Large, chunked and split bodies reach the tool unchanged.",
    "Sends multi-byte text to `conformance-echo` in each of those ways and compares what comes back.",
  ),
  core.should(
    "body.oversize",
    "R",
    "A body over 2 MiB gets a 413 `body_too_large` that the client can read.",
    "Sends one byte too many, with a length and chunked. One readable answer in three tries is enough.",
    "resets the connection",
  ),
];
