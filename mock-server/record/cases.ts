// The cases of one tool: one for each set of arguments, with a sequence if its calls ended differently.
import type { ToolOutcome } from "../../specs/scenario.ts";
import { isObject, type JsonObject, toJson } from "../core/json.ts";
import { type Fields, fieldsOf, type Tree } from "./layout.ts";
import type { Room } from "./room.ts";

interface Case {
  index: number;
  args: string;
  calls: number;
  /** The mock repeats the last, so the calls that ended as it did are only counted. */
  outcomes: Fields[];
}

const sortKeys = (_key: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Calls that differ only in their timing ended alike. */
const essenceOf = ({ delayMs: _delay, progressIntervalMs: _interval, ...rest }: Fields) => toJson(rest);

export function createCases(room: Room) {
  const cases: Tree[] = [];
  const byArgs = new Map<string, Case>();

  function show({ index, args, outcomes }: Case): void {
    cases[index] = outcomes.length > 1 ? { args, sequence: outcomes } : { args, ...outcomes[0] };
  }

  /** Writes out the repeats of the last outcome, up to that many outcomes in all. */
  function spellOut({ outcomes }: Case, length: number): boolean {
    const last = outcomes.at(-1);
    if (!last || outcomes.length >= length) return true;
    if (!room.take(last, length - outcomes.length)) return false;
    while (outcomes.length < length) outcomes.push(last);
    return true;
  }

  function addLater(found: Case, turn: number, step: Fields): boolean {
    if (!spellOut(found, Math.min(turn + 2, found.calls)) || !room.take({ later: [step] })) return false;
    const outcome: Fields = found.outcomes[turn] ?? {};
    if (Array.isArray(outcome.later)) outcome.later.push(step);
    else found.outcomes[turn] = { ...outcome, later: [step] };
    show(found);
    return true;
  }

  /** Returns how to add a step to what follows this call, or nothing if there is no room for the call. */
  function add(args: JsonObject, played: ToolOutcome): ((step: Fields) => boolean) | undefined {
    const key = JSON.stringify(args, sortKeys);
    const found = byArgs.get(key) ?? { index: cases.length, args: toJson(args), calls: 0, outcomes: [] };
    const [outcome, last] = [fieldsOf(played), found.outcomes.at(-1)];
    if (!last || essenceOf(last) !== essenceOf(outcome)) {
      const part = last ? outcome : { args: found.args, ...outcome };
      const opensSequence = found.outcomes.length === 1;
      if (!spellOut(found, found.calls) || !room.take(opensSequence ? { sequence: [part] } : part)) return undefined;
      found.outcomes.push(outcome);
      byArgs.set(key, found);
      show(found);
    }
    const turn = found.calls++;
    return (step) => addLater(found, turn, step);
  }

  return { cases, add };
}
