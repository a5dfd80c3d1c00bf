import { inProfile } from "../requirement.ts";

const core = inProfile("core");

export const TOOLS_REQUIREMENTS = [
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
];
