// A failure is the sidecar's, and one requirement's.

import { describe, expect, test } from "vitest";
import { checkSidecar } from "../../harness/index.ts";
import { expectEqual } from "../../harness/sidecar/steps/expect.ts";
import { DEFECTS } from "../subjects/faulty-sidecars/index.ts";
import { changeEvent, changeReplay, changeResult } from "../subjects/variant/changes.ts";
import { every, later } from "../subjects/world.ts";
import { inFolder } from "../support/folders.ts";
import {
  checkVariant,
  findings,
  idsWith,
  resultOf,
  serveCommand,
  variant,
  withVariantInMemory,
} from "../support/sidecars.ts";

const defectThat = (does) => DEFECTS.find((defect) => defect.does === does).options;
/** The failures that a report prints in full. */
const causes = ({ checks }) =>
  checks.filter(({ status, sameCauseAs }) => status === "fail" && !sameCauseAs).map(({ id }) => id);

function expectAllToPass({ checks }) {
  expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
}

describe("one defect is one failure, on a sidecar that", () => {
  test("accepts an invokeId that is in flight", async () => {
    const parts = {
      "invocation.invoke":
        (invoke, { calls }) =>
        (name, body, req) => {
          const taken = calls.inFlight().some(({ invokeId }) => invokeId === body.invokeId);
          return invoke(name, taken ? { ...body, invokeId: undefined } : body, req);
        },
    };
    const report = await checkVariant({ parts }, { only: ["invoke.*", "concurrency.frees-on-refusal", "model.*"] });
    expect(idsWith("fail", report)).toEqual(["invoke.id-conflict"]);
    expect(resultOf(report, "invoke.conflict-harmless")).toMatchObject({
      status: "not-run",
      message: "It needs invoke.id-conflict to pass first.",
    });
  });

  test("leaves cancelled out of tool.invoked", async () => {
    const parts = changeEvent("tool.invoked", ({ cancelled, ...rest }) => rest);
    const report = await checkVariant({ parts }, { only: ["events.invoked-*", "events.shapes", "model.*", "race.*"] });
    expect(causes(report)).toEqual(["events.shapes"]);
  });

  test("shuffles its replay", async () => {
    const parts = changeReplay((replay) => replay.toReversed());
    const only = ["replay.*", "events.{ids-rise,invoked-*,progress}", "model.*"];
    expect(causes(await checkVariant({ parts }, { only, skip: ["replay.retains-old"] }))).toHaveLength(1);
  });

  test.for([
    ["reads only the first line of a body", "body.any-json", "with the JSON on several lines"],
    ["refuses a charset", "body.json-type", "charset=utf-8"],
  ])("%s, and the failure names the variation", async ([does, id, variation]) => {
    const report = await checkVariant(defectThat(does), { only: ["body.*", "cancel.*", "invoke.*"] });
    expect(causes(report)).toEqual([id]);
    expect(resultOf(report, id).message).toContain(variation);
  });

  test("reads only the first line of a body, when only other checks are selected", async () => {
    const report = await checkVariant(defectThat("reads only the first line of a body"), { only: ["invoke.*"] });
    expect(idsWith("fail", report)).toEqual(["body.any-json"]);
  });
});

test("a file with no ownerToken is not said to have the same one twice", async () => {
  const index = DEFECTS.findIndex(({ does }) => does === "leaves out the ownerToken");
  const only = ["discovery.shape", "restart.owner-token"];
  const report = await inFolder((cwd) => checkSidecar({ start: serveCommand(index), cwd, only }));
  expect(idsWith("fail", report)).toEqual(["discovery.shape"]);
  expect(resultOf(report, "restart.owner-token").message).toContain("discovery.shape");
});

test("a sidecar that waits for the conversation's slowest client is not said to lose events", async () => {
  const index = DEFECTS.findIndex(({ breaks }) => breaks === "conversation.stalled-reader");
  const only = ["conversation.{stalled-reader,no-loss}"];
  const report = await inFolder((cwd) => checkSidecar({ start: serveCommand(index), cwd, only, timeoutMs: 2500 }));
  expect(idsWith("fail", report)).toEqual(["conversation.stalled-reader"]);
  expect(resultOf(report, "conversation.no-loss").heldUpBy).toBe("conversation.stalled-reader");
});

test("expected and actual do not differ by the order of their keys", () => {
  const compare = () => expectEqual("It", { b: 1, a: 2, c: 0 }, { a: 2, b: 1, c: 3 });
  const evidence = { actual: '{"a":2,"b":1,"c":0}', expected: '{"a":2,"b":1,"c":3}' };
  expect(compare).toThrow(expect.objectContaining({ evidence }));
});

describe("a correct sidecar is not blamed when it", () => {
  test("is slow, changes its own state and sends many events", async () => {
    const prepare = ({ server, state, events }) => {
      let ticks = 0;
      server.app.use((_req, _res, next) => void later(150, next));
      const stop = every(200, () => {
        state.set("teammates", [{ ticks: ++ticks }]);
        events.push("state.changed", { subsystem: "teammates" });
        for (let index = 0; index < 5; index++) events.push("teammate.progress", index);
      });
      server.http.on("close", stop);
    };
    const only = ["state.*", "race.state", "replay.{after-cursor,unchanged,unmerged,retains-count,without-cursor}"];
    expectAllToPass(await checkVariant({ parts: { prepare } }, { only }));
  });

  test("sends so many events that ours leave the log", async () => {
    const prepare = ({ events, server }) => {
      const stop = every(0.5, () => {
        for (let index = 0; index < 100; index++) events.push(`own.${index}`, index);
      });
      server.http.on("close", stop);
    };
    const only = ["replay.{after-cursor,unchanged,unmerged,retains-bytes,without-cursor}"];
    const report = await checkVariant({ parts: { prepare } }, { only });
    expect(findings(report)).toEqual([]);
    expect(resultOf(report, "replay.after-cursor").message).toContain("may have pushed the suite's out of the log");
  });

  test("lists the fixture tools as not callable", async () => {
    const parts = changeResult("GET /tools", (tools) => tools.map((tool) => ({ ...tool, guiCallable: false })));
    const report = await checkVariant({ parts }, { only: ["invoke"], skip: ["invoke.not-callable"] });
    expect(idsWith("not-run", report)).toHaveLength(report.checks.length);
    expect(resultOf(report, "invoke.runs-once").message).toContain("guiCallable: false");
  });

  test("has a listen queue of 5 on a system that refuses when it is full", async () => {
    let [queued, refusals] = [0, 0];
    const report = await withVariantInMemory({}, ({ check, transport }) => {
      function connect(host, port) {
        if (queued === 5) refusals++;
        if (queued === 5) return transport.connect(host, 1);
        queued++;
        later(3, () => queued--);
        return transport.connect(host, port);
      }
      const only = ["auth.*", "body.*", "http.*", "events.every-client", "concurrency.side-by-side"];
      return check({ only, skip: ["lifecycle"], transport: { ...transport, connect } });
    });
    expectAllToPass(report);
    expect(refusals).toBeGreaterThan(0);
  });

  test("is slow over one reply, which does not keep the suite from making its conversation long", async () => {
    let replies = 0;
    const parts = {
      "conversation.emit": (emit) => (event) =>
        event.kind === "result" && ++replies === 1 ? void later(1000, () => emit(event)) : emit(event),
    };
    expect(idsWith("pass", await checkVariant({ parts }, { only: ["conversation.no-loss"] }))).toHaveLength(1);
  });

  test("has a conversation of 18 MB", async () => {
    const { url, conversation } = await variant();
    const parts = [{ type: "text", text: "x".repeat(1_000_000) }];
    for (let index = 0; index < 18; index++)
      conversation.emit({ kind: "turn", turn: { id: `${index}`, role: "user", origin: { kind: "replay" }, parts } });
    const report = await checkSidecar({ target: url, only: ["conversation"] });
    expect(findings(report)).toEqual([]);
    expect(resultOf(report, "conversation.history")).toMatchObject({
      status: "not-run",
      message: expect.stringContaining("16 MiB"),
    });
  });
});

describe("of two runs at once, the second waits", () => {
  async function expectTurns(options) {
    const waits = [];
    const run = () => checkSidecar({ ...options, strict: true, onWait: (message) => waits.push(message) });
    const reports = await Promise.all([run(), run()]);
    expect(reports.map(({ verdict }) => verdict)).toEqual(["conforms", "conforms"]);
    expect(waits).toEqual([expect.stringContaining("Another run is using")]);
  }

  test("on one sidecar", async () => {
    await expectTurns({ target: (await variant()).url, only: ["concurrency.refusal", "state.*"] });
  });

  test("with --start in one folder", () =>
    inFolder((cwd) => expectTurns({ start: serveCommand(), cwd, only: ["restart.owner-token"] })));
});
