import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const BORROWING =
  "It passes over any that somebody else changes and, without `--start`, any that is not empty. It puts the old values back.";

export const READING_REQUIREMENTS = [
  core.must(
    "health.shape",
    "G",
    "`GET /health` is 200 with `healthy: true` and a string `sessionId`.",
    "Validates the result against `health.json`. It also judges every such reply that another check receives.",
  ),
  core.must(
    "health.session-id",
    "C",
    "`sessionId` is the same in `/health` and, unless it is null there, in `/state`.",
    "Reads both, and again if the session changed in between.",
  ),
  invoke.must(
    "health.after-use",
    "CG",
    "Health, tools and state keep their shapes, unique names and one `sessionId` after calls have run and failed.",
    "Asks every route after each ending in the table of calls, which takes every error path of the fixture tools. Then it repeats those checks of `core`.",
  ),

  core.must(
    "tools.shape",
    "G",
    "`GET /tools` is an array of `{name, description, parameters, sourceInfo?, guiCallable, mutating, owner}`.",
    "Validates the result against `tool-list.json`. It also judges every such reply that another check receives.",
  ),
  core.must("tools.unique-names", "G", "No two tools have the same name.", "Compares the names in the list."),
  core.should(
    "tools.parameters-valid",
    "G",
    "Each tool's `parameters` is a valid JSON Schema.",
    "Validates it against the meta-schema that its `$schema` names or, without one, against any draft from 4 to 2020-12.",
  ),
  core.should(
    "tools.parameters-usable",
    "U",
    "A GUI can use each `parameters` as it stands: every `$ref` resolves inside it, and every pattern compiles and does not backtrack without end.",
    "Resolves each reference without fetching anything, and runs each pattern on short hostile strings under a time limit.",
  ),

  core.must(
    "state.shape",
    "CG",
    "`GET /state` has all eight keys, with `null` for an absent value.",
    "Validates the result against `state.json`. It also judges every such reply that another check receives.",
  ),
  core.must(
    "state.subsystem-wrapped",
    "GR",
    "`GET /state/:sub` gives the value wrapped in its name, for each of the six subsystems.",
    "Reads each one and looks for its key. It also judges every such reply that another check receives.",
  ),
  core.must(
    "state.subsystem-agrees",
    "GR",
    "`GET /state/:sub` agrees with `GET /state` while nothing changes.",
    "Reads each subsystem between two reads of the whole, and compares only when those two agree.",
  ),
  core.must(
    "state.unknown-subsystem",
    "GR",
    "Any other name under `/state/` is 404 `unknown_subsystem`.",
    "Asks for a made-up name, `approvalMode`, `sessionId`, `Todos` and names that every object inherits.",
  ),
  invoke.must(
    "state.change-readable",
    "G",
    "A change can be read by the time its `state.changed` arrives.",
    `Sets each subsystem and reads both state routes as soon as the event comes. ${BORROWING}`,
  ),
  invoke.must(
    "state.empty-values",
    "GR",
    "A subsystem that holds `null`, `false`, `0`, or an empty string, list or object keeps its key and that value on both state routes.",
    `Sets two subsystems to each and reads them back. ${BORROWING}`,
  ),
  invoke.must(
    "state.values-intact",
    "GR",
    "Both state routes give a subsystem's newest value, whole and unchanged.",
    `Sets each subsystem twice, to awkward and large values, and reads all back. ${BORROWING}`,
  ),
];
