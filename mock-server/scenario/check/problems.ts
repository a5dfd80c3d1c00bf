// All that can be wrong with a scenario: its shape, and what a schema cannot say.

import type { AdapterEmit } from "../../../specs/conversation/contract.ts";
import type { Scenario } from "../../../specs/scenario.ts";
import { messageOf } from "../../../specs/user-error.ts";
import { problemsUnder } from "../../../specs/validator.ts";
import { argsCheck } from "../../core/args-schema.ts";
import {
  isObject,
  type JsonObject,
  jsonProblem,
  objectsIn,
  type Problem,
  type Segments,
  valueAt,
} from "../../core/json.ts";
import { ENDINGS } from "../extend.ts";
import { valuesOf } from "../values.ts";
import { piProblems } from "./pi-shapes.ts";

/** Reads the events that a `play` step names. */
export type SavedStreams = (path: string) => AdapterEmit[];

export function noSavedStreams(): never {
  throw new Error("there are no files to read here");
}

export const emitProblems = (value: unknown) => problemsUnder("adapter-emit", value);
const EFFECTS = ["progress", "state", "teammates", "events", "later"];

export function scenarioProblems(scenario: unknown, savedStream: SavedStreams): Problem[] {
  const unfit = jsonProblem(scenario, mayBeFunction);
  if (unfit) return [unfit];
  // The schema is that of files, which hold no functions.
  const shape = problemsUnder("scenario", scenario)
    .map(inPlainWords)
    .filter(({ segments }) => typeof valueAt(scenario, segments) !== "function");
  if (!isObject(scenario)) return shape;
  const replies = objectsIn(Object(scenario.conversation).replies, ["conversation", "replies"]);
  return [
    ...shape,
    ...(scenario.shapes === "pi" ? piProblems(scenario) : []),
    ...(shape.length === 0 ? valueProblems(scenario) : []),
    ...objectsIn(scenario.tools, ["tools"]).flatMap(([tool, at]) => toolProblems(tool, at)),
    ...objectsIn(scenario.timeline, ["timeline"]).flatMap(([step, at]) => timelineProblems(step, at, savedStream)),
    ...replies.flatMap(([reply, at]) => stepProblems(reply.steps, [...at, "steps"], savedStream)),
  ];
}

/** Says what a route looks like, in place of the schema's pattern. */
function inPlainWords(problem: Problem): Problem {
  if (problem.segments.at(-1) !== "route" || !problem.message.includes("pattern")) return problem;
  return {
    ...problem,
    message: "must be a path, with or without its method in capitals, as in GET /state or /tools/*",
  };
}

function mayBeFunction([top, second, third, fourth, ...rest]: Segments): boolean {
  if (top === "tools") return third === "handler" && fourth === undefined;
  return top === "conversation" && second === "replies" && fourth === "steps" && rest.length === 0;
}

function thrownBy(segments: Segments, prefix: string, attempt: () => unknown): Problem[] {
  try {
    attempt();
    return [];
  } catch (error) {
    return [{ segments, message: `${prefix}: ${messageOf(error)}` }];
  }
}

/** Only the first, since the values that are made from a broken one are broken too. */
function valueProblems({ values = [] }: Scenario): Problem[] {
  const make = valuesOf(values);
  for (const index of values.keys()) {
    const problems = thrownBy(["values", index], "cannot be made", () => make(index));
    if (problems.length > 0) return problems;
  }
  return [];
}

function toolProblems(tool: JsonObject, at: Segments): Problem[] {
  const problems = outcomeProblems(tool, at);
  if (at.at(-1) === "") problems.push({ segments: at, message: "needs a name" });
  if (tool.guiCallable === false) return problems;
  const { parameters = {} } = tool;
  const compile = () => {
    if (!isObject(parameters) && typeof parameters !== "boolean") throw new Error("it must be an object");
    argsCheck(parameters);
  };
  return [...problems, ...thrownBy([...at, "parameters"], "is not a usable JSON Schema", compile)];
}

function outcomeProblems(outcome: JsonObject, at: Segments): Problem[] {
  const given = (fields: string[]) => fields.filter((field) => outcome[field] !== undefined);
  const [ending, ...others] = given(ENDINGS);
  const unplayed = ending === "sequence" ? [...others, ...given(EFFECTS)] : others;
  const nested = ["cases", "sequence"].flatMap((field) => objectsIn(outcome[field], [...at, field]));
  return [
    ...unplayed.map((field) => ({ segments: [...at, field], message: `cannot stand beside ${ending}` })),
    ...nested.flatMap(([inner, place]) => outcomeProblems(inner, place)),
  ];
}

function timelineProblems(step: JsonObject, at: Segments, savedStream: SavedStreams): Problem[] {
  const problems = stepProblems(step.say, [...at, "say"], savedStream);
  if (step.times !== undefined && step.everyMs === undefined) {
    problems.push({ segments: [...at, "times"], message: "needs everyMs beside it" });
  }
  if (step.disrupt === "restart" && !(step.atMs ?? step.everyMs)) {
    problems.push({
      segments: [...at, "disrupt"],
      message: "needs an atMs above 0, or the mock would do nothing but restart",
    });
  }
  return problems;
}

function stepProblems(steps: unknown, place: Segments, savedStream: SavedStreams): Problem[] {
  return objectsIn(steps, place).flatMap(([step, at]): Problem[] => {
    const fields = Object.keys(step);
    if (fields.length !== 1) {
      return [{ segments: at, message: `must have exactly one field, and has ${fields.join(", ") || "none"}` }];
    }
    const { notice, play, tool } = step;
    if (typeof play === "string") {
      return thrownBy([...at, "play"], "cannot be played", () => savedStream(play));
    }
    if (isObject(notice)) {
      return emitProblems({ kind: "notice", notice: { id: "", at: "", ...notice } })
        .filter(({ segments }) => segments.at(-1) !== "kind")
        .map(({ segments, message }) => ({ segments: [...at, ...segments], message }));
    }
    return stepProblems(Object(Object(tool).subagent).steps, [...at, "tool", "subagent", "steps"], savedStream);
  });
}
