import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../support/cli.ts";

export const turn = (id, parts = [], fields = {}) => ({
  kind: "turn",
  turn: { id, role: "assistant", origin: { kind: "user-input" }, parts, ...fields },
});
export const ask = (id) => turn(id, [], { role: "user" });
export const call = (toolCallId, state, fields = {}) => ({
  type: "tool-call",
  call: { toolCallId, name: "bash", caller: "model", state, input: {}, ...fields },
});
export const subagent = (toolCallId, state, ...events) =>
  call(toolCallId, state, {
    subagent: {
      taskId: "t",
      description: "",
      progress: [],
      status: "running",
      transcript: events.map(({ turn }) => turn),
    },
  });
export const RESULT = { kind: "result", result: { subtype: "success" } };

export const jsonLines = (frames) => frames.map((frame) => `${JSON.stringify(frame)}\n`).join("");

export function fileWith(content, name = "capture.txt") {
  const path = join(scratchFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Each finding of a report as `id:line path`. */
export function placesIn({ checks }, level = "must") {
  return checks
    .filter((check) => check.level === level)
    .flatMap(({ id, findings = [] }) =>
      findings.map(({ line, path }) => [line ? `${id}:${line}` : id, path].join(" ").trim()),
    );
}
