import type { Scenario } from "ucl-conformance/mock";

export default {
  // The default project brings pi's todo tool, and a few todos.
  extends: "default",
  tools: {
    deploy: {
      description: "Builds the project and ships it",
      progress: [{ step: "Building" }, { step: "Testing" }, { step: "Uploading" }],
      progressIntervalMs: 1500,
      text: "Deployed",
    },
  },
  conversation: {
    replies: [{ steps: [{ text: "You said “{{text}}”. A scenario wrote this answer." }] }],
  },
} satisfies Scenario;
