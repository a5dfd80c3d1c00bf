// Holds the state and the events of a scenario with `shapes: pi` to pi's schemas.
import { jsonPath } from "../../../specs/schema-problems.ts";
import { UserError } from "../../../specs/user-error.ts";
import { problemsUnder } from "../../../specs/validator.ts";
import { isObject, type JsonObject, objectsIn, type Problem, type Segments, valueAt } from "../../core/json.ts";
import type { Output } from "../project.ts";
import { hasPlaceholder } from "../template.ts";

/** A patch may leave out any key. The paths begin at `state`. */
function piStateProblems(patch: unknown): Problem[] {
  if (!isObject(patch)) return [];
  return problemsUnder("pi-state", patch)
    .filter(({ segments: [key = ""] }) => patch[key] !== undefined)
    .map(({ segments, message }) => ({ segments: ["state", ...segments], message }));
}

/** An event that pi does not know may hold anything. The paths begin at `payload`. */
function piEventProblems(name: unknown, payload: unknown): Problem[] {
  return problemsUnder("pi-events", { [String(name)]: payload ?? null }).map(({ segments, message }) => ({
    segments: ["payload", ...segments.slice(1)],
    message,
  }));
}

/** All that a scenario sets or pushes, as far as it is written out. A placeholder is checked once it is filled in. */
export function piProblems(scenario: JsonObject): Problem[] {
  const outcomesIn = (collection: unknown, place: Segments): [JsonObject, Segments][] =>
    objectsIn(collection, place).flatMap(([outcome, at]) => [
      [outcome, at] as [JsonObject, Segments],
      ...["cases", "sequence", "later"].flatMap((field) => outcomesIn(outcome[field], [...at, field])),
    ]);
  const under = (at: Segments) => (problem: Problem) => ({ ...problem, segments: [...at, ...problem.segments] });
  const effects = [...outcomesIn(scenario.tools, ["tools"]), ...objectsIn(scenario.timeline, ["timeline"])];
  const ofEffects = effects.flatMap(([{ state, events }, at]) => [
    ...piStateProblems(state).map(under(at)),
    ...objectsIn(events, [...at, "events"]).flatMap(([{ name, payload }, at]) =>
      piEventProblems(name, payload).map(under(at)),
    ),
  ]);
  return [
    ...piStateProblems(scenario.state),
    ...ofEffects.filter(({ segments }) => !hasPlaceholder(valueAt(scenario, segments))),
  ];
}

/** For the values that exist only as the scenario plays: those of handlers, placeholders and the control API. */
export function heldToPi(output: Output, applies: () => boolean): Output {
  const refuse = (what: string, problems: () => Problem[]) => {
    const [problem] = applies() ? problems() : [];
    if (problem)
      throw new UserError(`${what} does not have pi's shape: ${jsonPath(problem.segments)} ${problem.message}`);
  };
  return {
    ...output,
    // A project asks this of every value before it sets any.
    isNews(key, value) {
      refuse("The state", () => piStateProblems({ [key]: value }));
      return output.isNews(key, value);
    },
    pushEvent(name, payload) {
      refuse(`The event ${name}`, () => piEventProblems(name, payload));
      output.pushEvent(name, payload);
    },
  };
}
