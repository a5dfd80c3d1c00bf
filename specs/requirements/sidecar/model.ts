import { inProfile } from "../requirement.ts";

const invoke = inProfile("invoke");

export const MODEL_REQUIREMENTS = [
  invoke.must(
    "model.sequences",
    "GR",
    "Calls, cancels, events and resumes behave as specified in any order.",
    "Runs random sequences of the cells of the table of calls, and of emit, subscribe, drop and resume, beside a model, and shrinks one that differs. `--seed` repeats it and `--slow` runs more.",
  ),
];
