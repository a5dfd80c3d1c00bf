import { FIXTURE_TOOLS } from "../../../../specs/protocol/constants.ts";
import { fieldsOf } from "../../../text/fields.ts";
import { named, type SseEvent } from "../../http/event-stream.ts";
import { awkward } from "../../steps/awkward.ts";
import { Call, call, cancel, fixturePath, hasFixtures, safeCall, safeTool } from "../../steps/calls.ts";
import { History, subscribe } from "../../steps/events.ts";
import { expectEqual, expectFields, expectOk, expectThat, relyingOn, setUp } from "../../steps/expect.ts";
import { abandoned, expectConflict, gatewayHasAnswered, held, longMs, running } from "../../steps/in-flight.ts";
import { expectPrompt, timed } from "../../steps/promptness.ts";
import { withNoToken } from "../../steps/routes.ts";
import { unique } from "../../steps/sidecar.ts";
import type { Check } from "../check.ts";

const STEPS = 5;

const invoked = (invokeId: unknown) => named("tool.invoked", { invokeId });

/** Each call must have exactly one `tool.invoked`, with the given fields, and no event after it. Gives all the events. */
function expectInvoked(history: History, calls: Record<string, unknown>[]): Promise<SseEvent[]> {
  return relyingOn(["events.shapes", "events.invoked-on-result"], () => judgeInvoked(history, calls));
}

async function judgeInvoked(history: History, calls: Record<string, unknown>[]): Promise<SseEvent[]> {
  const events = await history.read((soFar) => calls.every(({ invokeId }) => soFar.some(invoked(invokeId))));
  for (const expected of calls) {
    const own = events.filter(invoked(expected.invokeId));
    expectEqual(`The number of tool.invoked events for a call of ${expected.name}`, own.length, 1, history.live);
    const payload = own[0]?.payload;
    const actual = Object.fromEntries(Object.keys(expected).map((key) => [key, fieldsOf(payload)[key]]));
    expectEqual("The tool.invoked of the call", actual, expected, history.live);
    const lastProgress = events.findLastIndex(named("tool.progress", { invokeId: expected.invokeId }));
    const inOrder = lastProgress < events.findIndex(invoked(expected.invokeId));
    expectThat(inOrder, "A tool.progress came after its call's tool.invoked.", { shown: [history.live] });
  }
  return events;
}

/** The events that calls cause. */
export const CALL_EVENT_CHECKS: Check[] = [
  {
    id: "events.invoked-on-result",
    needs: ["safe-call"],
    phase: "quiet",
    async run(s) {
      const history = await History.begin(s);
      const calls = [];
      for (const fields of [{ invokeId: awkward(s, "invoked").ids()[0] }, {}]) {
        const { toolCallId, invokeId } = expectFields(await safeCall(s, fields));
        calls.push({ toolCallId, invokeId, name: safeTool(s).tool, ok: true, cancelled: false });
      }
      if (hasFixtures(s, "echo")) {
        const { invokeId } = expectFields(await call(s, "echo", { text: "bye", terminate: true }));
        calls.push({ invokeId, name: FIXTURE_TOOLS.echo, ok: true, cancelled: false });
      }
      await expectInvoked(history, calls);
    },
  },
  {
    id: "events.invoked-on-error",
    needs: ["safe-call", "fail"],
    phase: "quiet",
    async run(s) {
      const history = await History.begin(s);
      const invokeId = unique("call");
      await call(s, "fail", { message: awkward(s, "invoked").text }, { invokeId });
      await expectInvoked(history, [{ invokeId, name: FIXTURE_TOOLS.fail, ok: false, cancelled: false }]);
    },
  },
  {
    id: "events.invoked-on-cancel",
    needs: ["safe-call", "wait", "progress", "log"],
    calls: 4,
    phase: "quiet",
    async run(s) {
      const ms = s.window();
      const history = await History.begin(s);
      const stubborn = await running(s, { ms, ignoreAbort: true });
      expectOk(await cancel(s, stubborn.call.id));
      const slowly = { steps: 100, intervalMs: Math.round(ms / 10) };
      const timedOut = new Call(s, "progress", slowly, { timeoutMs: Math.round(ms / 2) });
      const willing = (await running(s)).call;
      await willing.cancelled();
      await Promise.all([timedOut.reply(), stubborn.call.finished()]);
      // Until the stubborn tool has ended, which may cause a second event.
      await s.pause(Math.max(0, ms + 20 - stubborn.call.age()));
      const cancelled = { name: FIXTURE_TOOLS.wait, ok: false, cancelled: true };
      await expectInvoked(history, [
        ...[willing, stubborn.call].map(({ id }) => ({ invokeId: id, ...cancelled })),
        { invokeId: timedOut.id, ...cancelled, name: FIXTURE_TOOLS.progress },
      ]);
    },
  },
  {
    id: "events.invoked-on-disconnect",
    needs: ["safe-call", "wait", "log"],
    phase: "quiet",
    async run(s) {
      const ms = s.window();
      const history = await History.begin(s);
      const { id } = await abandoned(s, ms);
      await expectInvoked(history, [{ invokeId: id, name: FIXTURE_TOOLS.wait }]);
    },
  },
  {
    id: "events.invoked-only-if-run",
    needs: ["echo", "denied", "inert", "wait", "held", "log"],
    calls: 3,
    phase: "quiet",
    async run(s) {
      const ms = s.window();
      const history = await History.begin(s);
      const stem = unique("call");
      const authorizing = (await held(s, ms, { invokeId: `${stem}-cancelled-in-authorization` })).call;
      await setUp(s.run.planned, "invoke.id-conflict", () => expectConflict(s, authorizing.id));
      expectOk(await cancel(s, authorizing.id));
      const gatewayDone = gatewayHasAnswered(s, ms);
      gatewayDone.catch(() => {});
      await new Call(s, "held", { ms }, { invokeId: `${stem}-timed-out-in-authorization`, timeoutMs: 10 }).finished();
      await call(s, "denied", {}, { invokeId: `${stem}-denied` });
      await call(s, "inert", {}, { invokeId: `${stem}-not-callable` });
      await call(s, "echo", {}, { invokeId: `${stem}-invalid-args` });
      const json = { args: { text: "hello" }, invokeId: `${stem}-unauthorized` };
      await s.send(withNoToken({ method: "POST", path: fixturePath("echo"), json }));
      await gatewayDone;
      const stray = (await history.read()).find(({ name, data }) => name === "tool.invoked" && data.includes(stem));
      expectThat(!stray, "A call that never ran has a tool.invoked.", {
        actual: stray?.data,
        shown: [history.live],
        reliesOn: ["gateway.*", "*.authorizing*", "invoke.{not-callable,args-required}", "auth.no-tool-runs"],
      });
    },
  },
  {
    id: "events.progress",
    needs: ["safe-call", "progress"],
    calls: 2,
    phase: "quiet",
    async run(s) {
      const history = await History.begin(s);
      const ownIds = awkward(s, "progress").ids();
      const calls = [0, 3].map(
        (intervalMs, at) => new Call(s, "progress", { steps: STEPS, intervalMs }, { invokeId: ownIds[at] }),
      );
      const ids = [];
      for (const own of calls) ids.push({ invokeId: own.id, toolCallId: expectFields(await own.reply()).toolCallId });
      const name = FIXTURE_TOOLS.progress;
      const events = await expectInvoked(
        history,
        ids.map(({ invokeId }) => ({ invokeId, name })),
      );
      for (const { invokeId, toolCallId } of ids) {
        const updates = events.filter(named("tool.progress", { invokeId })).map(({ payload }) => fieldsOf(payload));
        for (const update of updates) {
          expectEqual(
            "The call that a tool.progress names",
            [update.toolCallId, update.name],
            [toolCallId, name],
            history.live,
          );
        }
        const steps = updates.map(({ partial }) => fieldsOf(fieldsOf(partial).details).step);
        expectEqual(
          "The steps in a call's tool.progress events",
          steps,
          Array.from({ length: STEPS }, (_, at) => at + 1),
          history.live,
        );
      }
    },
  },
  {
    id: "events.progress-live",
    needs: ["safe-call", "wait"],
    phase: "alone",
    reliesOn: ["events.prompt", "events.progress"],
    async run(s) {
      const { live } = await subscribe(s);
      const deliver = async () => {
        const call = new Call(s, "wait", { ms: longMs(s) });
        // The call has no reply to count from, and it takes as long as any other request to get there.
        const dueAt = s.time.now() + s.run.roundTripMs;
        const delivery = await timed(s, live, named("tool.progress", { invokeId: call.id }), dueAt);
        await call.release();
        return delivery;
      };
      await expectPrompt(s, "the first tool.progress of a running call", deliver);
    },
  },
  {
    id: "events.invoked-live",
    needs: ["safe-call"],
    phase: "alone",
    async run(s) {
      const { live } = await subscribe(s);
      const ids = Array.from({ length: 4 }, () => unique("call"));
      // The probe was declared safe by itself, not beside itself.
      if (hasFixtures(s, "echo")) await Promise.all(ids.map((invokeId) => safeCall(s, { invokeId })));
      else for (const invokeId of ids) await safeCall(s, { invokeId });
      const arrived = () => ids.filter((invokeId) => live.events.some(invoked(invokeId))).length;
      // No marker, since its own tool.invoked could take the place of the last one.
      await live.watch(() => arrived() === ids.length, s.allowed("prompt") + s.allowed("release"));
      const message = `Of ${ids.length} calls, ${arrived()} had their tool.invoked delivered live.`;
      expectThat(arrived() === ids.length, message, {
        shown: [live],
        allowedMs: s.allowed("prompt"),
        reliesOn: ["events.prompt", "events.invoked-on-result"],
      });
    },
  },
];
