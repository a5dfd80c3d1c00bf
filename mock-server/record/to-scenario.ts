import { isDeepStrictEqual } from "node:util";
import type { ToolView } from "../../specs/protocol/wire.ts";
import type { Effects, Scenario, ScenarioTool, TimelineStep, ToolCase, ToolOutcome } from "../../specs/scenario.ts";
import { coerce } from "../behaviour/pi/coerce.ts";
import { argsCheck } from "../core/args-schema.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { literal } from "../scenario/template.ts";
import { attribute, errorCodeOf, type Story, wasCutShort } from "./attribution.ts";
import type { Effect, Tape } from "./tape.ts";

/** Shorter pauses are the network's, not the tool's. */
const NOTICEABLE_MS = 20;
/** How much longer than it was seen to, a call that was cut short waits for its cancel. */
const CANCEL_PATIENCE_MS = 10_000;
/** Effects this close together make one step of the timeline. */
const STEP_MS = 50;

const pause = (ms: number) => (ms >= NOTICEABLE_MS ? Math.round(ms) : undefined);
const unlessEmpty = <T>(items: T[]) => (items.length > 0 ? items : undefined);

function merged(effects: Effect[]): Effects {
  const patches = unlessEmpty(effects.flatMap((effect) => ("state" in effect ? [effect.state] : [])));
  return {
    state: patches?.reduce((all, patch) => Object.assign(all, patch), {}),
    events: unlessEmpty(effects.flatMap((effect) => ("event" in effect ? [effect.event] : []))),
  };
}

function endingOf({ answer }: Story): ToolOutcome {
  if (!answer) return { error: { code: "cancelled", message: "The recorded call was never answered" } };
  const { status, envelope } = answer;
  if (!envelope.ok) return { error: { code: envelope.code, status, message: String(envelope.error) } };
  const { content, details, terminate } = isObject(envelope.result) ? envelope.result : ({} as JsonObject);
  return { result: { content, details, terminate: typeof terminate === "boolean" ? terminate : undefined } };
}

function outcomeOf(story: Story): ToolOutcome {
  const progress = unlessEmpty(story.progress.map(({ partial }) => partial ?? null));
  return literal({ progress, ...merged(story.effects), ...endingOf(story) });
}

function timingOf(story: Story): ToolOutcome {
  const { progress, startedAt, endedAt } = story;
  const span = (progress.at(-1)?.at ?? 0) - (progress[0]?.at ?? 0);
  const progressIntervalMs = progress.length > 1 ? pause(span / (progress.length - 1)) : undefined;
  const rest = endedAt - startedAt - progress.length * (progressIntervalMs ?? 0);
  return { progressIntervalMs, delayMs: pause(wasCutShort(story) ? Math.max(rest, 0) + CANCEL_PATIENCE_MS : rest) };
}

/** The calls of one tool with the same arguments, in order. */
type Repeats = [Story, ...Story[]];

function repeatsOf(stories: Story[]): Repeats[] {
  const sortKeys = (_key: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  const groups = new Map<string, Repeats>();
  for (const story of stories) {
    const key = JSON.stringify([story.name, story.args], sortKeys);
    if (!groups.get(key)?.push(story)) groups.set(key, [story]);
  }
  return [...groups.values()];
}

function caseOf(repeats: Repeats): ToolCase {
  const played = (story: Story) => ({ ...timingOf(story), ...outcomeOf(story) });
  const [first] = repeats;
  const alwaysTheSame = repeats.every((story) => isDeepStrictEqual(outcomeOf(story), outcomeOf(first)));
  return { args: first.args, ...(alwaysTheSame ? played(first) : { sequence: repeats.map(played) }) };
}

/** A sidecar may list a schema that is not valid, which a scenario may not. */
function usable(parameters: unknown): unknown {
  try {
    argsCheck(parameters);
    return isObject(parameters) ? parameters : undefined;
  } catch {
    return undefined;
  }
}

/** pi coerces arguments before its tool sees them, and so does `--like pi` before it looks for a case. */
function withArgsAsTaken(story: Story, { tools }: Tape): Story {
  const parameters = usable(tools.get(story.name)?.parameters);
  if (errorCodeOf(story) === "invalid_args" || !argsCheck(parameters)(story.args)) return story;
  return { ...story, args: coerce(parameters, story.args) as JsonObject };
}

function toolOf(view: ToolView, all: Repeats[]): ScenarioTool {
  const { name, description, guiCallable, mutating, owner, sourceInfo } = view;
  const cases = unlessEmpty(all.filter(([first]) => first.name === name).map(caseOf));
  const parameters = guiCallable ? usable(view.parameters) : view.parameters;
  const error = guiCallable ? { message: "No call with these arguments was recorded" } : undefined;
  return { description, parameters, guiCallable, mutating, owner, sourceInfo, cases, error };
}

function timelineOf(ambient: Effect[]): TimelineStep[] {
  const steps: { at: number; effects: Effect[] }[] = [];
  for (const effect of ambient) {
    const last = steps.at(-1);
    if (last && effect.at - last.at < STEP_MS) last.effects.push(effect);
    else steps.push({ at: effect.at, effects: [effect] });
  }
  return steps.map(({ at, effects }) => ({ atMs: Math.round(at), ...literal(merged(effects)) }));
}

/** The scenario that answers as the sidecar did, up to `now`. */
export function toScenario(tape: Tape, now: number): Scenario {
  const { stories, ambient } = attribute(tape, now);
  const repeats = repeatsOf(stories.map((story) => withArgsAsTaken(story, tape)));
  return {
    description: "Recorded by ucl-conformance record",
    fixtures: false,
    state: tape.initialState,
    tools: Object.fromEntries([...tape.tools].map(([name, view]) => [name, toolOf(view, repeats)])),
    timeline: unlessEmpty(timelineOf(ambient)),
  };
}
