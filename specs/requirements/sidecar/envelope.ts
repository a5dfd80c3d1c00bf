import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const EVERY_REPLY =
  "Asks for successes and for failures, some of which may quote awkward text. It also judges every reply of every other check.";

export const ENVELOPE_REQUIREMENTS = [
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
];
