import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const EVERY_SPELLING = "The other checks spell their requests in these ways too, as the seed decides.";

export const BODY_REQUIREMENTS = [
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
