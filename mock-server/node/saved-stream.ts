// A conversation as people save it: JSON Lines, a JSON array (bare or in its envelope), or an SSE capture.
import { createParser } from "eventsource-parser";
import type { AdapterEmit } from "../../specs/conversation/contract.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { isObject, type JsonObject, jsonProblem } from "../core/json.ts";
import { emitProblems } from "../scenario/check/problems.ts";
import { readTextFile } from "./text-file.ts";

const MAX_MIB = 64;

/** A frame, and where it stands for a message to name. */
type Placed = [place: string, frame: unknown];

/** The events of the file's first conversation, without control frames. It throws a `UserError` for a bad one. */
export function readSavedStream(path: string): AdapterEmit[] {
  try {
    const frames = framesOf(readTextFile(path, MAX_MIB)).filter(([, frame]) => !isControlFrame(frame));
    const sessionOf = (frame: unknown) => Object(frame).sessionId;
    const [first] = frames;
    if (!first) throw new Error("holds no event");
    return frames.filter(([, frame]) => sessionOf(frame) === sessionOf(first[1])).map(toEmit);
  } catch (error) {
    throw new UserError(`${path} ${messageOf(error)}`);
  }
}

function framesOf(text: string): Placed[] {
  if (!/^\s*[[{]/.test(text)) return eventsOf(text);
  const whole = wholeList(text);
  if (whole) return whole.map((frame, index) => [`item ${index + 1}`, frame]);
  return text.split(/\r\n?|\n/).flatMap((line, index) => (line.trim() ? [parsed(`line ${index + 1}`, line)] : []));
}

function wholeList(text: string): unknown[] | undefined {
  if (text.trimStart().startsWith("[")) return parsed("its list", text)[1] as unknown[];
  try {
    const { result } = JSON.parse(text);
    return Array.isArray(result) ? result : undefined;
  } catch {
    return undefined;
  }
}

function eventsOf(text: string): Placed[] {
  const frames: Placed[] = [];
  createParser({ onEvent: ({ data }) => frames.push(parsed(`event ${frames.length + 1}`, data)) }).feed(`${text}\n\n`);
  return frames;
}

function parsed(place: string, text: string): Placed {
  try {
    return [place, JSON.parse(text)];
  } catch {
    throw new Error(`has no valid JSON in ${place}`);
  }
}

function isControlFrame(frame: unknown): boolean {
  if (!isObject(frame)) return false;
  if (frame.kind === undefined) return frame.type !== undefined && frame.type !== "preview";
  return frame.kind === "stopped" || frame.kind === "error";
}

function toEmit([place, frame]: Placed): AdapterEmit {
  const { sessionId: _session, workspaceId: _workspace, type, ...fields }: JsonObject = Object(frame);
  const emit = type === "preview" && !fields.kind ? { kind: "preview", preview: fields } : fields;
  const unfit = jsonProblem(emit);
  const [problem] = unfit ? [{ path: "$", ...unfit }] : emitProblems(emit);
  if (problem) throw new Error(`has a bad event in ${place}: ${problem.path} ${problem.message}`);
  return emit as AdapterEmit;
}
