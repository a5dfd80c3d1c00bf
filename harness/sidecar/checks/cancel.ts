import { awkward } from "../steps/awkward.ts";
import { call, cancel, cancelEnded, safeCall } from "../steps/calls.ts";
import { expectEqual, expectError, expectFields, expectOk, expectShape } from "../steps/expect.ts";
import { running } from "../steps/in-flight.ts";
import { expectRefusedValues, INHERITED_NAMES } from "../steps/routes.ts";
import { ABSENT_ID, CANCEL_NOTHING } from "../steps/rows.ts";
import { unique } from "../steps/sidecar.ts";
import { byCalls, type Check, check, EVERY_SLOT } from "./check.ts";

export const CANCEL_CHECKS: Check[] = [
  check("cancel.executing", { needs: ["wait", "log"] }, async (s) => {
    // The last is nothing to a language that takes it for false.
    for (const invokeId of [unique("call"), ...awkward(s, "cancel").ids().slice(0, 1), "0"]) {
      const call = await running(s, undefined, { invokeId });
      const reply = await cancel(s, call.id);
      expectShape("the result of a cancel", expectOk(reply), "cancel-result");
      expectEqual("The invokeId in the result of a cancel", expectFields(reply).invokeId, call.id);
      expectError(await call.finished(s.timeoutMs), "cancelled");
    }
  }),
  check("cancel.needs-id", (s) => expectRefusedValues(s, CANCEL_NOTHING, "cancel-request")),
  check("cancel.unknown-id", async (s) => {
    for (const invokeId of [ABSENT_ID, ...INHERITED_NAMES, ...awkward(s, "cancel").ids()])
      expectError(await cancel(s, invokeId), "not_found");
  }),
  check("cancel.finished-call", { needs: ["safe-call"] }, async (s) => {
    const invokeId = unique("call");
    expectOk(await safeCall(s, { invokeId }));
    expectError(await cancelEnded(s, invokeId), "not_found");
  }),
  check("cancel.not-remembered", { needs: ["echo"] }, async (s) => {
    const invokeId = unique("call");
    await cancel(s, invokeId);
    expectOk(await call(s, "echo", { text: "later" }, { invokeId }));
  }),
  check("cancel.only-its-call", { needs: ["wait", "log"], calls: EVERY_SLOT, plain: true }, async (s) => {
    // Ids that begin alike, and that are equal if they are read as numbers or in any letter case.
    const stem = `${Date.now()}e0`;
    const calls = [];
    for (const invokeId of [stem, `${stem}0`, `${stem}00`]) calls.push(await running(s, undefined, { invokeId }));
    for (const other of [stem.toUpperCase(), `0${stem}`, ` ${stem}`]) expectError(await cancel(s, other), "not_found");
    await calls.splice(1, 1)[0]?.cancelled();
    for (const other of calls) await other.expectUnharmed("A call beside the one that was cancelled");
  }),
  byCalls("cancel.aborts-tool"),
  byCalls("cancel.authorizing", "held"),
  byCalls("cancel.authorizing-never-runs", "held"),
  byCalls("cancel.never-200"),
  byCalls("cancel.stubborn-tool"),
  byCalls("cancel.client-gone"),
];
