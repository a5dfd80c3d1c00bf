import { inProfile } from "../requirement.ts";

const core = inProfile("core");
const invoke = inProfile("invoke");
const BORROWING =
  "It passes over any that somebody else changes and, without `--start`, any that is not empty. It puts the old values back.";

export const STATE_REQUIREMENTS = [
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
