import type { PartOverrides } from "../../../mock-server/sidecar.ts";
import type { ToolView } from "../../../specs/protocol/wire.ts";
import { answerInstead, changeEvent, changeResult, fault } from "./fault.ts";

export function alsoList(change: Record<string, unknown>): PartOverrides {
  const extra = {
    name: "extra",
    description: "",
    parameters: {},
    guiCallable: false,
    mutating: false,
    owner: "x",
    ...change,
  };
  return { catalogue: (catalogue) => ({ ...catalogue, list: () => [...catalogue.list(), extra as ToolView] }) };
}

const withText = (text: object) => alsoList({ parameters: { type: "object", properties: { text } } });

export const READING_FAULTS = [
  fault(
    "health.shape",
    "says healthy as a string",
    changeResult("GET /health", (health) => ({ ...health, healthy: "true" })),
  ),
  fault(
    "health.session-id",
    "has another sessionId in its state",
    changeResult("GET /state", (state) => ({ ...state, sessionId: "another" })),
  ),
  fault("tools.shape", "leaves the owner out of its last tool", alsoList({ owner: undefined })),
  fault(
    "tools.shape",
    "wraps the list in an object",
    changeResult("GET /tools", (tools) => ({ tools })),
  ),
  fault("tools.unique-names", "lists a tool twice", alsoList({ name: "conformance-echo" })),
  fault("tools.parameters-valid", "has a type that JSON Schema lacks", withText({ type: "str" })),
  fault("tools.parameters-valid", "has null for parameters", alsoList({ parameters: null })),
  fault(
    "tools.parameters-usable",
    "refers to a schema elsewhere",
    withText({ $ref: "http://schemas.example/text.json" }),
  ),
  fault("tools.parameters-usable", "refers to a definition that it lacks", withText({ $ref: "#/$defs/text" })),
  fault("tools.parameters-usable", "has a pattern that backtracks", withText({ type: "string", pattern: "^(x+)+$" })),
  fault(
    "state.shape",
    "leaves out what is null",
    changeResult("GET /state", (state) => ({ ...state, swarm: undefined })),
  ),
  fault(
    "state.subsystem-wrapped",
    "gives one subsystem bare",
    changeResult("GET /state/:sub", (wrapped) => wrapped.plan ?? wrapped),
  ),
  fault(
    "state.subsystem-agrees",
    "gives null for an empty list",
    changeResult("GET /state/:sub", (wrapped) => ("teammates" in wrapped ? { teammates: null } : wrapped)),
  ),
  fault(
    "state.unknown-subsystem",
    "answers for approvalMode",
    answerInstead("unknown_subsystem", { result: { approvalMode: "default" } }, ({ path }) => path.endsWith("Mode")),
  ),
  fault(
    "state.unknown-subsystem",
    "finds what objects inherit",
    answerInstead("unknown_subsystem", { result: {} }, ({ path }) => path.slice("/state/".length) in {}),
  ),
  fault("state.unknown-subsystem", "answers not_found", answerInstead("unknown_subsystem", "not_found")),
  fault("state.change-readable", "applies a change after announcing it", {
    state: (state) => ({ ...state, set: (key, value) => void setTimeout(state.set, 400, key, value).unref() }),
  }),
  fault("state.change-readable", "caches one subsystem's route", {
    state(state) {
      let cached: Record<string, unknown> | undefined;
      const subsystem = (name: string) => {
        if (name !== "goal") return state.subsystem(name);
        cached ??= state.subsystem(name);
        return cached;
      };
      return { ...state, subsystem };
    },
  }),
  fault(
    "state.change-readable",
    "never announces a change",
    changeEvent("state.changed", () => undefined),
  ),
  fault("state.values-intact", "merges a new value into the old", {
    state: (state) => ({
      ...state,
      set: (key, value) => state.set(key, key === "plan" ? { ...Object(state.get(key)), ...Object(value) } : value),
    }),
  }),
  fault(
    "state.values-intact",
    "gives the first 100 todos on their own route",
    changeResult("GET /state/:sub", (wrapped) =>
      Array.isArray(wrapped.todos) ? { todos: wrapped.todos.slice(0, 100) } : wrapped,
    ),
  ),
  fault("health.after-use", "is unhealthy once a tool has thrown", {
    runTool: (run, context) => (call) =>
      run(call).catch((error) => {
        const { health } = context;
        context.health = () => Object.assign(health(), { healthy: false });
        throw error;
      }),
  }),
  fault("state.empty-values", "turns false into null", {
    state: (state) => ({ ...state, get: (key) => state.get(key) || null }),
  }),
];
