import { UserError } from "../../../specs/user-error.ts";
import { copyOf } from "../data.ts";
import { type ExportName, type Reducer, type ReducerFunctions, startState } from "../law.ts";
import { showValue } from "../notation.ts";
import { violation } from "../violation.ts";
import { firstFailure, liveProblem, missingExport, type Subject, viewProblem } from "./subject.ts";

const EXPORT_NAMES = ["applyEvent", "emptyViewState", "applyEvents", "applyEmit", "emptyLiveState"] as const;

/** Judges a module in this process, where nothing can end a hang. */
export function moduleSubject(module: object, name: string): Subject & { exported: ExportName[] } {
  const functions = functionsOf(module, name);
  const { applyEvent } = functions;
  if (!applyEvent) {
    throw new UserError(
      `${name} does not export applyEvent. It exports ${Object.keys(module).join(", ") || "nothing"}.`,
      "Export applyEvent(state, event), by that name or as a field of the default export.",
    );
  }
  const reducer: Reducer = {
    ...functions,
    fold: async (events) => copyOf(events).reduce(applyEvent, startState(reducer)),
  };
  const exported = EXPORT_NAMES.filter((name) => name in functions);
  return {
    exported,
    obstacle: async (law) => missingExport(law, exported),
    judge: (law, logs) => firstFailure(law, logs, reducer),
  };
}

function functionsOf(module: object, moduleName: string): Partial<ReducerFunctions> {
  // CommonJS that was compiled from a default export has it two levels down.
  const { default: byDefault } = module as { default?: { default?: unknown } };
  const holders = [module, byDefault, byDefault?.default].map(Object);
  const found = EXPORT_NAMES.flatMap((name) => {
    const holder = holders.find((holder) => holder[name] !== undefined);
    if (!holder) return [];
    if (typeof holder[name] === "function") return [[name, guarded(name, holder[name].bind(holder))]];
    throw new UserError(`${moduleName} exports ${name}, but it is not a function.`);
  });
  return Object.fromEntries(found);
}

function guarded(name: ExportName, call: (...args: unknown[]) => unknown): (...args: unknown[]) => unknown {
  const isLive = name === "applyEmit" || name === "emptyLiveState";
  return (...args) => {
    let state: unknown;
    try {
      // `reduce` adds an index and the log, which are no part of the contract.
      state = args.length > 2 ? call(args[0], args[1]) : call(...args);
    } catch (error) {
      throw violation({ message: `${name} threw ${describeThrow(error)}`, breakdown: "refusal" });
    }
    if (state === undefined || state === null) {
      throw violation({ message: `${name} returned ${state}, not a state.`, breakdown: "refusal" });
    }
    const problem = isLive ? liveProblem(state) : viewProblem(state);
    if (!problem) return state;
    const message = `${name} returned no ${isLive ? "live state" : "ViewState"}: ${problem}.`;
    throw violation({ message, actual: showValue(state), breakdown: "malformed" });
  };
}

/** An error and, when its stack tells, the file and line that it came from. */
export function describeThrow(error: unknown): string {
  if (!(error instanceof Error)) return showValue(error);
  const place = /^\s+at (?!.*(?:node:|node_modules)).*?([^/\\]+:\d+):\d+\)?$/m.exec(error.stack ?? "")?.[1];
  return `${error.name}: ${error.message.slice(0, 500).trim()}${place ? ` (${place})` : ""}`;
}
