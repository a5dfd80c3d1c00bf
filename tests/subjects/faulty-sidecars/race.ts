import type { SseEvent } from "../../../mock-server/core/streams.ts";
import { isFixture } from "../variant/changes.ts";
import type { Changes } from "../variant/start.ts";
import { pause } from "../world.ts";
import { defect } from "./defect.ts";

/** Lets calls of one fixture tool overlap, as they do on threads, and tells the defect whether they do. */
function whenOverlapping(fixture: "emit" | "echo", defective: (overlaps: () => boolean) => Changes): Changes[] {
  let running = 0;
  const slowed: Changes = {
    "invocation.runTool": (run) => async (call) => {
      if (!isFixture(call, fixture)) return run(call);
      running++;
      await pause(3);
      return run(call).finally(() => running--);
    },
  };
  return [slowed, defective(() => running > 1)];
}

/** Holds another value for a moment, before each of those that the race sets. */
const showsMeanwhile = (interim: (value: object) => unknown): Changes => ({
  "invocation.runTool":
    (run, { state }) =>
    async (call) => {
      const value = Object(call.args.value);
      if (!isFixture(call, "setState") || !value["conformance-copies"]) return run(call);
      state.set(call.args.subsystem as "goal", interim(value));
      await pause(10);
      return run(call);
    },
});

export default [
  defect(
    "race.events",
    "broadcasts outside the lock that numbers events",
    "ids that do not rise",
    whenOverlapping("emit", (overlaps) => ({
      "events.broadcast": (broadcast) => (event: SseEvent) =>
        overlaps() && event.name.endsWith(".2") ? void pause(2).then(() => broadcast(event)) : broadcast(event),
    })),
  ),
  defect("race.calls", "looks an id up, and claims it a moment later", "were let in", {
    "invocation.invoke":
      (invoke, { calls }) =>
      async (name, body, req) => {
        const taken = calls.inFlight().some(({ invokeId }) => invokeId === body.invokeId);
        await pause(5);
        const raced = !taken && calls.inFlight().some(({ invokeId }) => invokeId === body.invokeId);
        return invoke(name, raced ? { ...body, invokeId: undefined } : body, req);
      },
  }),
  defect("race.calls", "builds results in a buffer that calls share", "the echo of one of several calls", {
    "invocation.perform"(perform) {
      let shared: unknown;
      return async (call) => {
        const result = await perform(call);
        if (!isFixture(call, "echo") || String(call.args.text).length < 1000) return result;
        shared = result.details;
        await pause(20);
        return { ...result, details: shared };
      };
    },
  }),
  defect("race.state", "copies the whole state, changes the copy and puts it back", "in GET /state", {
    "invocation.runTool":
      (run, { state }) =>
      async (call) => {
        if (!isFixture(call, "setState")) return run(call);
        const [goal, plan] = [state.get("goal"), state.get("plan")];
        await pause(10);
        state.set("goal", goal);
        state.set("plan", plan);
        return run(call);
      },
  }),
  defect(
    "race.state",
    "shows a value of an earlier run during a change",
    "in GET /state",
    showsMeanwhile(() => ({ conformance: { mark: "earlier", version: 1 } })),
  ),
  defect(
    "race.state",
    "empties a value before it fills in the new one",
    "while it was being set",
    showsMeanwhile((value) => ({ ...value, "conformance-copies": [] })),
  ),
];
