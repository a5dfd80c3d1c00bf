import { answerInstead, changeEvent, changeResult } from "../variant/changes.ts";
import { later } from "../world.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "state.shape",
    "leaves out what is null",
    "$.swarm is missing",
    changeResult("GET /state", (state) => ({ ...state, swarm: undefined })),
  ),
  defect(
    "state.subsystem-wrapped",
    "gives one subsystem bare",
    "result of GET /state/plan is not wrapped in its name",
    changeResult("GET /state/:sub", (wrapped) => wrapped.plan ?? wrapped),
  ),
  defect(
    "state.subsystem-agrees",
    "gives null for an empty list",
    "the value in /state/teammates",
    changeResult("GET /state/:sub", (wrapped) => ("teammates" in wrapped ? { teammates: null } : wrapped)),
  ),
  defect(
    "state.unknown-subsystem",
    "answers for approvalMode",
    "GET /state/approvalMode answered 200",
    answerInstead("unknown_subsystem", { result: { approvalMode: "default" } }, ({ path }) => path.endsWith("Mode")),
  ),
  defect(
    "state.unknown-subsystem",
    "finds what objects inherit",
    "GET /state/constructor answered 200",
    answerInstead("unknown_subsystem", { result: {} }, ({ path }) => path.slice("/state/".length) in {}),
  ),
  defect(
    "state.unknown-subsystem",
    "answers not_found",
    "GET /state/no-such-name answered 404 not_found",
    answerInstead("unknown_subsystem", "not_found"),
  ),
  defect("state.change-readable", "applies a change after announcing it", "did not show the change", {
    state: (state) => ({ set: (key, value) => void later(400, () => state.set(key, value)) }),
  }),
  defect("state.change-readable", "caches one subsystem's route", "did not show the change", {
    state(state) {
      let cached: Record<string, unknown> | undefined;
      const subsystem = (name: string) => {
        if (name !== "goal") return state.subsystem(name);
        cached ??= state.subsystem(name);
        return cached;
      };
      return { subsystem };
    },
  }),
  defect(
    "state.change-readable",
    "never announces a change",
    "No state.changed arrived",
    changeEvent("state.changed", () => undefined),
  ),
  defect("state.values-intact", "merges a new value into the old", "in GET /state", {
    state: (state) => ({
      set: (key, value) => state.set(key, key === "goal" ? { ...Object(state.get(key)), ...Object(value) } : value),
    }),
  }),
  defect(
    "state.values-intact",
    "gives the first 100 todos on their own route",
    "in GET /state",
    changeResult("GET /state/:sub", (wrapped) =>
      Array.isArray(wrapped.todos) ? { todos: wrapped.todos.slice(0, 100) } : wrapped,
    ),
  ),
  defect("state.empty-values", "turns false into null", "in GET /state", {
    state: (state) => ({ get: (key) => state.get(key) || null }),
  }),
  defect("state.empty-values", "takes 0 after false for no change", "in GET /state", {
    "state.set":
      (set, { state }) =>
      (key, value) =>
        (state.get(key) === false && value === 0) || set(key, value),
  }),
  defect("state.empty-values", "gives null for an empty list", "in GET /state", {
    "state.set": (set) => (key, value) => set(key, Array.isArray(value) && value.length === 0 ? null : value),
  }),
  defect("state.values-intact", "holds numbers as 32-bit floats", "in GET /state", {
    "state.set": (set) => (key, value) =>
      set(
        key,
        JSON.parse(JSON.stringify(value), (_, inner) => (typeof inner === "number" ? Math.fround(inner) : inner)),
      ),
  }),
  defect(
    "state.values-intact",
    "writes no more than 100 levels",
    "With a deeply nested value",
    changeResult("GET /state", (state) => {
      if (JSON.stringify(state).includes("}".repeat(100))) throw new Error("too deep");
      return state;
    }),
  ),
  defect("state.empty-values", "skips a value that prints as the old one does", "the value of", {
    "state.set":
      (set, { state }) =>
      (key, value) =>
        state.get(key) === null && value === "" ? undefined : set(key, value),
  }),
];
