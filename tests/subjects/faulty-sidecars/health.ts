import { changeResult, isFixture } from "../variant/changes.ts";
import { defect } from "./defect.ts";

export default [
  defect(
    "health.shape",
    "says healthy as a string",
    "$.healthy must be true",
    changeResult("GET /health", (health) => ({ ...health, healthy: "true" })),
  ),
  defect(
    "health.session-id",
    "has another sessionId in its state",
    "the sessionId of /state",
    changeResult("GET /state", (state) => ({ ...state, sessionId: "another" })),
  ),
  defect("health.after-use", "is unhealthy once a tool has thrown", "$.healthy must be true", {
    "invocation.runTool":
      (run, { router, settings }) =>
      (call) =>
        run(call).catch((error) => {
          router.routes["GET /health"] = () => ({ healthy: false, sessionId: settings.sessionId });
          throw error;
        }),
  }),
  defect("health.after-use", "poisons its state when setting it throws", "the answer to GET /state", {
    "invocation.runTool":
      (run, { router }) =>
      (call) =>
        run(call).catch((error) => {
          if (isFixture(call, "setState")) router.routes["GET /state"] = () => Promise.reject(new Error("poisoned"));
          throw error;
        }),
  }),
];
