import type { Requirement } from "./requirement.ts";

const RULES = [
  {
    id: "file.json",
    level: "must",
    sources: ["U"],
    text: "A stream is well-formed JSON Lines, JSON or SSE, and a discovery file is well-formed JSON.",
    method: "Parses each frame, and goes on after one that is broken.",
  },
  {
    id: "file.has-events",
    level: "must",
    sources: ["U"],
    text: "A file is a discovery file, a scenario, or a stream with at least one event or preview.",
    method: "Counts the frames that are not control frames. An empty file has shown nothing, so it fails.",
  },
  {
    id: "file.discovery",
    level: "must",
    sources: ["C", "G"],
    text: "A discovery file has the contract's nine fields, and its URLs carry its port and token.",
    method: "Checks it against `discovery-file.json` and compares the URLs. No value of the file is shown.",
  },
  {
    id: "file.scenario",
    level: "must",
    sources: ["U"],
    text: "A scenario is one that the mock can play.",
    method: "Loads it as `mock` does, which runs a scenario that is a module.",
  },
  {
    id: "stream.schema",
    level: "must",
    sources: ["C"],
    text: "Every frame is a control frame or matches the schema. An absent field is left out: `seq: null` would sort as 0.",
    method: "Checks each event and preview, flat previews too, against `adapter-emit.json`.",
  },
  {
    id: "stream.duplicate-call",
    level: "must",
    sources: ["U"],
    text: "A `toolCallId` stands in only one turn of the folded state, or of one subagent's transcript. A second turn draws a second card.",
    method:
      "Looks at the last version of every turn, in each transcript of each conversation. Each transcript has ids of its own.",
  },
  {
    id: "stream.unfinished-call",
    level: "must",
    sources: ["U"],
    text: "No tool call is still `pending` or `running` when its run has ended and the capture is over. Its spinner would never stop.",
    method: "Looks at the last version of every call, subagents included. A capture may stop in the middle of a run.",
  },
  {
    id: "stream.restarted-call",
    level: "must",
    sources: ["U"],
    text: "A tool call that has finished never returns to `pending` or `running`.",
    method: "Follows each call through every version of its turn. `success`, `error` and `approval-denied` finish it.",
  },
  {
    id: "stream.call-input",
    level: "should",
    sources: ["C"],
    text: "A tool call has an `input`.",
    method: "Looks at every call. JSON drops an `input` that is `undefined`, so the schema lets it pass.",
  },
  {
    id: "stream.known-provider",
    level: "should",
    sources: ["C"],
    text: "The `provider` of a tool call is one that the contract lists.",
    method: "Looks at every call.",
  },
  {
    id: "stream.shared-message-id",
    level: "should",
    sources: ["C"],
    text: "No two turns share a `meta.apiMessageId`.",
    method: "Remembers the first turn that names each one.",
  },
  {
    id: "stream.turn-after-end",
    level: "should",
    sources: ["U"],
    text: "No turn arrives between the end of a run and the start of the next.",
    method:
      "A run ends with a result, `stopped`, `error` or an idle status. The next starts with a new user turn, a snapshot or any other status.",
  },
  {
    id: "stream.preview-after-turn",
    level: "should",
    sources: ["C"],
    text: "No preview follows the turn that took its place.",
    method: "Compares each preview's `messageId` with the `meta.apiMessageId` of the turns so far.",
  },
  {
    id: "stream.preview-restarts",
    level: "should",
    sources: ["C"],
    text: "The text of a preview block only grows.",
    method: "Compares each block with the same block in the frame before.",
  },
  {
    id: "stream.preview-left-open",
    level: "should",
    sources: ["U"],
    text: "No preview is open at the end of the capture.",
    method: "Follows each preview until a turn, a result or an empty frame removes it.",
  },
] as const;

export type FileRuleId = (typeof RULES)[number]["id"];

/** What `validate` asks of conversation streams, discovery files and scenarios. */
export const VALIDATE_REQUIREMENTS: readonly (Requirement & { id: FileRuleId })[] = RULES.map((rule) => ({
  ...rule,
  profile: "validate",
}));
