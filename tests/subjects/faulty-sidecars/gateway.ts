import { afterRefusing, answerInstead, isFixture, runAnyway } from "../variant/changes.ts";
import { later } from "../world.ts";
import { defect } from "./defect.ts";

export default [
  defect("gateway.asked-first", "does not ask about tools that change nothing", "no call reached the gateway", {
    "invocation.authorize": (authorize) => async (call) => (isFixture(call, "echo") ? undefined : authorize(call)),
  }),
  defect("gateway.asked-first", "starts the tool while it asks", "the calls began to run", {
    "invocation.perform": (_, parts) => async (call) => {
      const [{ content, details }] = await Promise.all([
        parts.invocation.execute(call),
        parts.invocation.authorize(call),
      ]);
      return { toolCallId: call.toolCallId, invokeId: call.invokeId, content, details };
    },
  }),
  defect(
    "gateway.denial",
    "gives a reason of its own",
    "the error of a denial",
    answerInstead("permission_denied", "permission_denied"),
  ),
  defect(
    "gateway.denial",
    "answers unauthorized",
    "answered 403 unauthorized",
    answerInstead("permission_denied", "unauthorized"),
  ),
  defect(
    "gateway.denied-never-runs",
    "runs the tool just after refusing",
    "the calls began to run",
    afterRefusing("permission_denied", (parts, name, { args }) => later(20, () => runAnyway(parts, name, args))),
  ),
  defect(
    "gateway.holds-up-nobody",
    "asks the gateway about one call at a time",
    "While a call waited for the gateway",
    {
      "tools.askGateway"(ask) {
        let queue: Promise<unknown> = Promise.resolve();
        return (...question) => {
          const answer = queue.then(() => ask(...question));
          queue = answer.catch(() => {});
          return answer;
        };
      },
    },
  ),
];
