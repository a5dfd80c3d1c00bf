import { changeResult } from "../variant/changes.ts";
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
];
