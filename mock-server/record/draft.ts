// The scenario so far. Parts are only added, each as text, and at every moment it is one that the mock plays.
import type { ToolView } from "../../specs/protocol/wire.ts";
import type { Effects, StatePatch } from "../../specs/scenario.ts";
import { coerce } from "../behaviour/pi/coerce.ts";
import { argsCheck } from "../core/args-schema.ts";
import { type JsonObject, toJson } from "../core/json.ts";
import { scenarioProblems } from "../scenario/check/problems.ts";
import { noSavedStreams } from "../scenario/load.ts";
import { createCases } from "./cases.ts";
import { type Fields, fieldsOf, type Layout, type Tree } from "./layout.ts";
import { outcomeOf, stepsOf, timingOf } from "./outcomes.ts";
import { createRoom, type Room, SIZE_LIMIT } from "./room.ts";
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

export class Draft {
  hasChanged = true;
  /** The limit that has been reached, if any. */
  limit: string | undefined;
  readonly saved = { tools: 0, calls: 0, events: 0 };
  readonly values: ReturnType<typeof createValueStore>;
  readonly #layout: Layout;
  readonly #warn: (message: string) => void;
  readonly #room: Room;
  readonly #tools = new Map<string, Tool>();
  readonly #timeline: Tree[] = [];
  #state: Tree = {};

  constructor(layout: Layout, warn: (message: string) => void) {
    this.#layout = layout;
    this.#warn = warn;
    this.#room = createRoom(layout, () => (this.limit ??= SIZE_LIMIT));
    this.values = createValueStore(this.#room);
  }

  /** It may be read while more is added: `values` comes last, and so holds all that the rest refers to. */
  *text(): Iterable<string> {
    const tools = [...this.#tools].map(([name, { listing, cases }]) => [name, { ...listing, cases }]);
    const head = fieldsOf({ description: "Recorded by ucl-conformance record", fixtures: false });
    const body = { state: this.#state, tools: Object.fromEntries(tools), timeline: this.#timeline };
    yield* this.#layout({ ...head, ...body, values: this.values.stored }, "");
    yield "\n";
  }

  setInitialState(state: StatePatch): void {
    const fields = fieldsOf(state, 1);
    if (this.#room.take(fields)) this.#state = fields;
  }

  hasTool(name: string): boolean {
    return this.#tools.has(name);
  }

  isMutating(name: string): boolean {
    return this.#tools.get(name)?.listing.mutating !== "false";
  }

  /** A tool that is withdrawn stays, for the calls that it had. */
  setTool(view: ToolView): void {
    const { name, description, parameters, guiCallable, mutating, owner, sourceInfo } = view;
    const fields: JsonObject = { description, parameters, guiCallable, mutating, owner, sourceInfo };
    const [seen, known] = [toJson(fields), this.#tools.get(name)];
    if (seen === known?.seen) return;
    const usable: JsonObject = JSON.parse(seen);
    for (const { segments, message } of scenarioProblems({ tools: { tool: usable } }, noSavedStreams)) {
      const field = String(segments[2]);
      this.#warn(`The tool ${name} is saved without its ${field}, which ${message}.`);
      delete usable[field];
    }
    const listing = { ...fieldsOf(usable, 2), ...(usable.guiCallable !== false && { error: NOT_RECORDED }) };
    if (!this.#room.take({ [name]: listing })) return;
    this.#tools.set(name, { ...(known ?? createCases(this.#room)), seen, listing, parameters: usable.parameters });
    this.saved.tools = this.#tools.size;
    this.hasChanged = true;
  }

  /** Returns how to add what follows the call, or nothing if the call is not saved. */
  addCall(call: TapedCall, effects: Effect[]): AddEffects | undefined {
    const tool = this.#tools.get(call.name);
    const outcome = { ...timingOf(call), ...outcomeOf(call, effects) };
    const addLater = tool?.add(argsAsTaken(call, tool.parameters), outcome);
    if (!addLater) return undefined;
    this.saved.calls += 1;
    this.#added(outcome);
    return this.#stepAdder("afterMs", call.endedAt ?? 0, addLater);
  }

  readonly addToTimeline = this.#stepAdder("atMs", 0, (step) => this.#room.take(step) && !!this.#timeline.push(step));

  #stepAdder(timeField: string, since: number, add: (step: Fields) => boolean): AddEffects {
    return (effects) => {
      for (const [ms, step] of stepsOf(effects, since))
        if (add(fieldsOf({ [timeField]: ms, ...step }))) this.#added(step);
    };
  }

  #added({ events = [] }: Effects): void {
    this.saved.events += events.length;
    this.hasChanged = true;
  }
}

/** pi coerces arguments before its tool sees them, and so does `--like pi` before it looks for a case. */
function argsAsTaken({ args, ending }: TapedCall, parameters: unknown): JsonObject {
  if (ending?.error?.code === "invalid_args" || !argsCheck(parameters)(args)) return args;
  return coerce(parameters, args) as JsonObject;
}
