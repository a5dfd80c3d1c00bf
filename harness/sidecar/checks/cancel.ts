import { awkward } from "../steps/awkward.ts";
import { call, cancel, cancelEnded, hasFixtures, safeCall } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields, expectOk, expectShape, expectThat } from "../steps/expect.ts";
import { expectAtOnce, gatewayHasAnswered, held, running } from "../steps/in-flight.ts";
import { ABSENT_ID, INHERITED_NAMES } from "../steps/routes.ts";
import { unique } from "../steps/sidecar.ts";
import type { Check } from "./check.ts";

export const CANCEL_CHECKS: Check[] = [
  {
    id: "cancel.needs-id",
    async run(s) {
      // A number that no client would choose, in case the sidecar turns it into a string and finds a call.
      for (const invokeId of [undefined, -7.25e200, null, [ABSENT_ID], {}]) {
        const note = `with ${invokeId === undefined ? "no invokeId" : `invokeId: ${JSON.stringify(invokeId)}`}`;
        expectError(await s.post("/cancel", { invokeId }, { note }), "bad_request");
      }
    },
  },
  {
    id: "cancel.unknown-id",
    async run(s) {
      for (const invokeId of [ABSENT_ID, ...INHERITED_NAMES, ...awkward(s, "cancel").ids()])
        expectError(await cancel(s, invokeId), "not_found");
    },
  },
  {
    id: "cancel.finished-call",
    needs: ["safe-call"],
    async run(s) {
      const invokeId = unique("call");
      expectOk(await safeCall(s, { invokeId }));
      expectError(await cancelEnded(s, invokeId), "not_found");
    },
  },
  {
    id: "cancel.not-remembered",
    needs: ["echo"],
    async run(s) {
      const invokeId = unique("call");
      await cancel(s, invokeId);
      expectOk(await call(s, "echo", { text: "later" }, { invokeId }));
    },
  },
  {
    id: "cancel.executing",
    needs: ["wait", "log"],
    async run(s) {
      for (const invokeId of [unique("call"), ...awkward(s, "cancel").ids().slice(0, 1)]) {
        const { call } = await running(s, {}, { invokeId });
        const reply = await cancel(s, call.id);
        expectShape("the result of a cancel", expectOk(reply), "cancel-result");
        expectEqual("The invokeId in the result of a cancel", expectFields(reply).invokeId, call.id);
        expectError(await call.reply(), "cancelled");
      }
    },
  },
  {
    id: "cancel.aborts-tool",
    needs: ["wait", "log"],
    async run(s) {
      const { call, tally } = await running(s);
      expectOk(await cancel(s, call.id));
      await tally.expectSoon("aborted", 1);
    },
  },
  {
    id: "cancel.authorizing",
    needs: ["held", "log"],
    async run(s) {
      const ms = s.window();
      const { call } = await held(s, ms);
      expectAtOnce(call, await call.cancelled(), ms, "the gateway's wait");
    },
  },
  {
    id: "cancel.authorizing-never-runs",
    needs: ["held", "log"],
    async run(s) {
      const ms = s.window();
      const { call, tally } = await held(s, ms);
      expectOk(await cancel(s, call.id));
      await gatewayHasAnswered(s, ms);
      await tally.expect("started", 0);
    },
  },
  {
    id: "cancel.only-its-call",
    needs: ["wait", "log"],
    calls: 4,
    async run(s) {
      const stem = unique("call");
      const first = await running(s, {}, { invokeId: stem });
      const middle = await running(s, {}, { invokeId: `${stem}-a` });
      const last = await running(s, {}, { invokeId: `${stem}-ab` });
      expectError(await cancel(s, stem.toUpperCase()), "not_found");
      await middle.call.cancelled();
      for (const { call, tally } of [first, last]) {
        await tally.expect("aborted", 0);
        expectThat(!call.outcome, "Cancelling one call ended another.");
      }
      for (const { call } of [first, last]) await call.cancelled();
    },
  },
  {
    id: "cancel.never-200",
    needs: ["wait", "log"],
    async run(s) {
      const ms = s.window();
      const { call } = await running(s, { ms, ignoreAbort: true });
      await call.cancelled();
    },
  },
  {
    id: "cancel.stubborn-tool",
    needs: ["wait", "log"],
    async run(s) {
      const ms = s.window();
      const { call } = await running(s, { ms, ignoreAbort: true });
      expectOk(await cancel(s, call.id));
      expectAtOnce(call, await call.finished(), ms, "the tool");
    },
  },
  {
    id: "cancel.client-gone",
    needs: ["wait", "log"],
    async run(s) {
      const { call, tally } = await running(s);
      call.drop();
      await tally.expectSoon("aborted", 1);
      if (!hasFixtures(s, "held")) return;
      const ms = s.window();
      const authorizing = await held(s, ms);
      authorizing.call.drop();
      await gatewayHasAnswered(s, ms);
      await authorizing.tally.expect("started", 0);
    },
  },
];
