import { inProfile } from "./requirement.ts";

const { must, should } = inProfile("validate");

/** What `validate` asks of conversation streams, discovery files and scenarios. */
export const VALIDATE_REQUIREMENTS = [
  must(
    "file.json",
    "U",
    "A stream is well-formed JSON Lines, JSON or SSE, and a discovery file is well-formed JSON.",
    "Parses each frame, and goes on after one that is broken.",
  ),
  must(
    "file.has-events",
    "U",
    "A file is a discovery file, a scenario, or a stream with at least one event or preview.",
    "Counts the frames that are not control frames. An empty file has shown nothing, so it fails.",
  ),
  must(
    "file.discovery",
    "CG",
    "A discovery file has the contract's nine fields, and its URLs carry its port and token.",
    "Checks it against `discovery-file.json` and compares the URLs. No value of the file is shown.",
  ),
  must(
    "file.scenario",
    "U",
    "A scenario is one that the mock can play.",
    "Loads it as `mock` does, which runs a scenario that is a module.",
  ),
  must(
    "stream.schema",
    "C",
    "Every frame is a control frame or matches the schema. An absent field is left out: `seq: null` would sort as 0.",
    "Checks each event and preview, flat previews too, against `adapter-emit.json`.",
  ),
  must(
    "stream.duplicate-call",
    "U",
    "A `toolCallId` stands in only one turn of the folded state, or of one subagent's transcript. A second turn draws a second card.",
    "Looks at the last version of every turn, in each transcript of each conversation. Each transcript has ids of its own.",
  ),
  must(
    "stream.unfinished-call",
    "U",
    "No tool call is still `pending` or `running` when its run has ended and the capture is over. Its spinner would never stop.",
    "Looks at the last version of every call, subagents included. A capture may stop in the middle of a run.",
  ),
  must(
    "stream.restarted-call",
    "U",
    "A tool call that has finished never returns to `pending` or `running`.",
    "Follows each call through every version of its turn. `success`, `error` and `approval-denied` finish it.",
  ),
  should(
    "stream.call-input",
    "C",
    "A tool call has an `input`.",
    "Looks at every call. JSON drops an `input` that is `undefined`, so the schema lets it pass.",
  ),
  should(
    "stream.known-provider",
    "C",
    "The `provider` of a tool call is one that the contract lists.",
    "Looks at every call.",
  ),
  should(
    "stream.shared-message-id",
    "C",
    "No two turns share a `meta.apiMessageId`.",
    "Remembers the first turn that names each one.",
  ),
  should(
    "stream.turn-after-end",
    "U",
    "No turn arrives between the end of a run and the start of the next.",
    "A run ends with a result, `stopped`, `error` or an idle status. The next starts with a new user turn, a snapshot or any other status.",
  ),
  should(
    "stream.preview-after-turn",
    "C",
    "No preview follows the turn that took its place.",
    "Compares each preview's `messageId` with the `meta.apiMessageId` of the turns so far.",
  ),
  should(
    "stream.preview-restarts",
    "C",
    "The text of a preview block only grows.",
    "Compares each block with the same block in the frame before.",
  ),
  should(
    "stream.preview-left-open",
    "U",
    "No preview is open at the end of the capture.",
    "Follows each preview until a turn, a result or an empty frame removes it.",
  ),
];
