// The scenario so far. Parts are only added, each as text, and at every moment it is one that the mock plays.
import type { ToolView } from "../../specs/protocol/wire.ts";
import type { Effects, StatePatch } from "../../specs/scenario.ts";
import { coerce } from "../behaviour/pi/coerce.ts";
import { argsCheck } from "../core/args-schema.ts";
import { type JsonObject, toJson } from "../core/json.ts";
import { noSavedStreams, scenarioProblems } from "../scenario/check/problems.ts";
import { createCases } from "./cases.ts";
import { type Fields, fieldsOf, type Layout, type Tree } from "./layout.ts";
import { outcomeOf, stepsOf } from "./outcomes.ts";
import { createRoom, SIZE_LIMIT } from "./room.ts";
import type { Effect, TapedCall } from "./tape.ts";
import { createValueStore } from "./value-store.ts";

interface Tool extends ReturnType<typeof createCases> {
  /** As it was last listed, in JSON. */
  seen: string;
  listing: Fields;
  parameters: unknown;
}

export type AddEffects = (effects: Effect[]) => void;

const NOT_RECORDED = toJson({ message: "No call with these arguments was recorded" });

export type Draft = ReturnType<typeof createDraft>;

export function createDraft(layout: Layout, warn: (message: string) => void) {
  const room = createRoom(layout, (): string => (draft.limit ??= SIZE_LIMIT));
  const values = createValueStore(room);
  const tools = new Map<string, Tool>();
  const timeline: Tree[] = [];
  let state: Tree = {};

  function count({ events = [] }: Effects): void {
    draft.saved.events += events.length;
    draft.hasChanged = true;
  }

  function stepAdder(timeField: string, since: number, add: (step: Fields) => boolean): AddEffects {
    return (effects) => {
      for (const [ms, step] of stepsOf(effects, since)) if (add(fieldsOf({ [timeField]: ms, ...step }))) count(step);
    };
  }

  const draft = {
    hasChanged: true,
    /** The limit that has been reached, if any. */
    limit: undefined as string | undefined,
    saved: { tools: 0, calls: 0, events: 0 },
    template: values.template,
    /** It may be read while more is added: `values` comes last, and so holds all that the rest refers to. */
    *text(): Iterable<string> {
      const listed = [...tools].map(([name, { listing, cases }]) => [name, { ...listing, cases }]);
      const head = fieldsOf({ description: "Recorded by ucl-conformance record", fixtures: false });
      yield* layout({ ...head, state, tools: Object.fromEntries(listed), timeline, values: values.stored }, "");
      yield "\n";
    },
    setInitialState(initial: StatePatch): void {
      const fields = fieldsOf(initial, 1);
      if (room.take(fields)) state = fields;
    },
    hasTool: (name: string) => tools.has(name),
    isMutating: (name: string) => tools.get(name)?.listing.mutating !== "false",
    /** A tool that is withdrawn stays, for the calls that it had. */
    setTool({ name, description, parameters, guiCallable, mutating, owner, sourceInfo }: ToolView): void {
      const seen = toJson({ description, parameters, guiCallable, mutating, owner, sourceInfo });
      const known = tools.get(name);
      if (seen === known?.seen) return;
      const usable: JsonObject = JSON.parse(seen);
      for (const { segments, message } of scenarioProblems({ tools: { tool: usable } }, noSavedStreams)) {
        const field = String(segments[2]);
        warn(`The tool ${name} is saved without its ${field}, which ${message}.`);
        delete usable[field];
      }
      const listing = { ...fieldsOf(usable, 2), ...(usable.guiCallable !== false && { error: NOT_RECORDED }) };
      if (!room.take({ [name]: listing })) return;
      tools.set(name, { ...(known ?? createCases(room)), seen, listing, parameters: usable.parameters });
      draft.saved.tools = tools.size;
      draft.hasChanged = true;
    },
    /** Returns how to add what follows the call, or nothing if the call is not saved. */
    addCall(call: TapedCall, effects: Effect[]): AddEffects | undefined {
      const tool = tools.get(call.name);
      const outcome = outcomeOf(call, effects);
      const addLater = tool?.add(argsAsTaken(call, tool.parameters), outcome);
      if (!addLater) return undefined;
      draft.saved.calls += 1;
      count(outcome);
      return stepAdder("afterMs", call.endedAt ?? 0, addLater);
    },
    addToTimeline: stepAdder("atMs", 0, (step) => room.take(step) && !!timeline.push(step)),
  };
  return draft;
}

/** pi coerces arguments before its tool sees them, and so does `--like pi` before it looks for a case. */
function argsAsTaken({ args, ending }: TapedCall, parameters: unknown): JsonObject {
  if (ending?.error?.code === "invalid_args" || !argsCheck(parameters)(args)) return args;
  return coerce(parameters, args) as JsonObject;
}
