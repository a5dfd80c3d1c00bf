import { afterRefusing, answerInstead, isFixture, runAnyway } from "../variant/changes.ts";
import { defect } from "./defect.ts";

export default [
  defect("gateway.asked-first", "does not ask about tools that change nothing", {
    "invocation.authorize": (authorize) => async (call) => (isFixture(call, "echo") ? undefined : authorize(call)),
  }),
  defect("gateway.asked-first", "starts the tool while it asks", {
    "invocation.perform": (_, parts) => async (call) => {
      const [{ content, details }] = await Promise.all([
        parts.invocation.execute(call),
        parts.invocation.authorize(call),
      ]);
      return { toolCallId: call.toolCallId, invokeId: call.invokeId, content, details };
    },
  }),
  defect("gateway.denial", "gives a reason of its own", answerInstead("permission_denied", "permission_denied")),
  defect("gateway.denial", "answers unauthorized", answerInstead("permission_denied", "unauthorized")),
  defect(
    "gateway.denied-never-runs",
    "runs the tool just after refusing",
    afterRefusing("permission_denied", (parts, name, { args }) => setTimeout(runAnyway, 20, parts, name, args)),
  ),
];
