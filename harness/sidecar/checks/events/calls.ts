import { FIXTURE_TOOLS } from "../../../../specs/protocol/constants.ts";
import { fieldsOf } from "../../../text/fields.ts";
import { named, type SseEvent } from "../../http/event-stream.ts";
import { awkward } from "../../steps/awkward.ts";
import { hasFixtures, safeCall, safeTools } from "../../steps/calls.ts";
import { expectAnnounced } from "../../steps/cells.ts";
import { subscribe } from "../../steps/events.ts";
import { expectEqual, expectFields, expectThat } from "../../steps/expect.ts";
import { Call } from "../../steps/in-flight.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { beginHistory, invokedIn } from "../../steps/replay.ts";
import { unique } from "../../steps/sidecar.ts";
import { byCalls, type Check, check, EVERY_SAFE_CALL } from "../check.ts";

const STEPS = [1, 2, 3, 4, 5];

/** The progress that carries either id of a call. It must name the call in full. */
function updatesOf(events: SseEvent[], call: Record<"invokeId" | "toolCallId" | "name", unknown>) {
  const updates = events
    .filter(named("tool.progress"))
    .map(({ payload }) => fieldsOf(payload))
    .filter(({ invokeId, toolCallId }) => invokeId === call.invokeId || toolCallId === call.toolCallId);
  for (const { invokeId, toolCallId, name } of updates)
    expectEqual("The call that a tool.progress names", { invokeId, toolCallId, name }, call);
  return updates;
}

/** The events that calls cause. */
export const CALL_EVENT_CHECKS: Check[] = [
  check("events.invoked-on-result", { ...EVERY_SAFE_CALL, phase: "alone" }, async (s) => {
    for (const probe of safeTools(s)) {
      const history = await beginHistory(s);
      for (const fields of [{ invokeId: awkward(s, "invoked").ids()[0] }, {}]) {
        const { toolCallId, invokeId } = expectFields(await safeCall(s, fields, probe));
        const events = await history.readAfter(invokeId);
        const due = { toolCallId, name: probe.tool, ok: true, cancelled: false };
        expectAnnounced(events, invokedIn(events, invokeId), [due]);
      }
      history.live.close();
    }
  }),
  byCalls("events.invoked-on-error", "fail"),
  byCalls("events.invoked-on-cancel"),
  byCalls("events.invoked-on-disconnect"),
  byCalls("events.invoked-only-if-run"),
  check("events.progress", { needs: ["safe-call", "progress"], callsProbes: true, phase: "alone" }, async (s) => {
    const [history, ids] = [await beginHistory(s), awkward(s, "progress").ids()];
    const calls = [0, 3].map(
      (intervalMs, at) => new Call(s, "progress", { steps: STEPS.length, intervalMs }, { invokeId: ids[at] }),
    );
    const results = await Promise.all(calls.map(async (own) => expectFields(await own.finished())));
    const events = await history.readAfter(...calls.map(({ id }) => id));
    const last = events.findLast(named("tool.progress"));
    if (last) await history.live.expect("The last tool.progress of the log", ({ id }) => id === last.id);
    for (const { invokeId, toolCallId } of results) {
      expectAnnounced(events, invokedIn(events, invokeId), [{}]);
      const updates = updatesOf(events, { invokeId, toolCallId, name: FIXTURE_TOOLS.progress });
      const steps = updates.map(({ partial }) => fieldsOf(fieldsOf(partial).details).step);
      expectEqual("The steps in a call's tool.progress events", steps, STEPS);
    }
    for (const probe of s.run.probes) {
      const { invokeId, toolCallId } = expectFields(await safeCall(s, {}, probe));
      updatesOf(await history.readAfter(invokeId), { invokeId, toolCallId, name: probe.tool });
    }
  }),
  check("events.progress-live", { needs: ["safe-call", "wait"], phase: "alone" }, async (s) => {
    const { live } = await subscribe(s);
    const deliver = async () => {
      const call = new Call(s, "wait", { ms: 3 * s.timeoutMs });
      // The call has no reply to count from, and it takes as long as any other request to get there.
      const dueAt = s.time.now() + s.run.roundTripMs;
      const delivery = await timed(s, live, named("tool.progress", { invokeId: call.id }), dueAt);
      await call.release();
      return delivery;
    };
    await expectPrompt(s, "the first tool.progress of a running call", deliver);
  }),
  check("events.invoked-live", { needs: ["safe-call"], phase: "alone" }, async (s) => {
    const { live } = await subscribe(s);
    const ids = Array.from({ length: 4 }, () => unique("call"));
    // The probe was declared safe by itself, not beside itself.
    if (hasFixtures(s, "echo")) await Promise.all(ids.map((invokeId) => safeCall(s, { invokeId })));
    else for (const invokeId of ids) await safeCall(s, { invokeId });
    const arrived = () => ids.filter((invokeId) => invokedIn(live.events, invokeId).length > 0).length;
    // No marker, since its own tool.invoked could take the place of the last one.
    await live.watch(() => arrived() === ids.length, s.allowed("prompt") + s.allowed("release"));
    const message = `Of ${ids.length} calls, ${arrived()} had their tool.invoked delivered live.`;
    expectThat(arrived() === ids.length, message, {
      shown: [live],
      allowedMs: s.allowed("prompt"),
      reliesOn: ["events.prompt", "events.invoked-on-result"],
    });
  }),
];
