import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { checkSidecar } from "../../harness/index.ts";
import { Refusal } from "../../mock-server/core/refusal.ts";
import { startMock } from "../../mock-server/index.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import reportSchema from "../../specs/schemas/report.json" with { type: "json" };
import { answerInstead, changeReplay, changeReply, crash, intercept } from "../subjects/variant/changes.ts";
import { scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { paste } from "../support/paste.ts";
import { CROWD_CHECKS, checkVariant, FLOOD_CHECKS, findings, idsWith, resultOf, variant } from "../support/sidecars.ts";

test("two runs in a row on the mock give the same results, and leave its state as it was", async ({
  onTestFinished,
}) => {
  const mock = await startMock();
  onTestFinished(() => mock.close());
  const state = () => fetch(`${mock.origin}/state?session=${mock.token}`).then((reply) => reply.json());
  const statuses = (report) => report.checks.map(({ id, status }) => `${id} ${status}`);
  const before = await state();
  const options = { target: mock.url, seed: 7, strict: true, only: ["{state,tools,health,cancel,replay}.*"] };
  const [first, second] = [await checkSidecar(options), await checkSidecar(options)];
  expect(findings(first)).toEqual([]);
  expect(statuses(second)).toEqual(statuses(first));
  expect(await state()).toEqual(before);
  expect(validatorFor(reportSchema)(first)).toEqual([]);
});

test("the mock as the real server behaves gets warnings and no failure", async ({ onTestFinished }) => {
  const mock = await startMock({ like: "pi" });
  onTestFinished(() => mock.close());
  const report = await checkSidecar({ target: mock.url, skip: [...FLOOD_CHECKS, ...CROWD_CHECKS] });
  expect(idsWith("fail", report)).toEqual([]);
  expect(idsWith("warn", report)).toEqual([
    "routing.malformed-path",
    "body.oversize",
    "auth.lowercase-bearer",
    "auth.host-header",
    "cancel.stubborn-tool",
    "cancel.client-gone",
    "timeout.huge",
    "events.invoked-live",
  ]);
});

describe("the exit code", () => {
  test("is 0 for a warning, and 1 under --strict, where the repeat command fails again", async () => {
    const { origin, token } = await variant({ parts: { "access.checkHost": () => () => {} } });
    const json = join(scratchFolder(), "report.json");
    const env = { UCL_TOKEN: token };
    expect((await command([origin, "--only", "auth.*", "--json", json], { env })).exitCode).toBe(0);
    expect((await command([origin, "--only", "auth.*", "--strict"], { env })).exitCode).toBe(1);
    const { repeat } = resultOf(JSON.parse(readFileSync(json, "utf8")), "auth.host-header");
    expect(await paste(repeat, { env })).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("1 warning") });
  });

  test("is 3 when a required profile lacks what it needs, or no check ran", async () => {
    const { url } = await variant({ fixtures: false });
    const exitCodeOf = async (...args) => (await command([url, ...args])).exitCode;
    expect(await exitCodeOf("--require", "core", "--only", "health.*,invoke.result-shape")).toBe(0);
    expect(await exitCodeOf("--require", "core,invoke", "--only", "health.*,invoke.result-shape")).toBe(3);
    expect(await exitCodeOf("--require", "lifecycle", "--only", "health.*")).toBe(3);
    expect(await exitCodeOf("--only", "invoke")).toBe(3);
  });
});

describe("a reply that breaks the envelope", () => {
  const parts = changeReply("bad_request", () => ({ body: "<h1>Bad request</h1>" }));

  test("fails the run even when only a SHOULD check drew it out", async () => {
    const report = await checkVariant({ parts }, { only: ["routing.malformed-path"] });
    expect(report.verdict).toBe("fails");
    expect(resultOf(report, "envelope.json").repeat).toContain("--only envelope.json,routing.malformed-path");
  });

  test("is said once, however many checks it fails", async () => {
    const failed = (await checkVariant({ parts }, { only: ["core"] })).checks.filter(({ status }) => status === "fail");
    expect(failed.map(({ id, sameCauseAs }) => [id, sameCauseAs])).toEqual([
      ["envelope.json", undefined],
      ["body.empty", "envelope.json"],
      ["cancel.needs-id", "envelope.json"],
    ]);
  });
});

test("a failure has its requirement, expected and actual, and the exchange", async () => {
  const report = await checkVariant(
    { parts: answerInstead("not_invocable", "not_found") },
    { only: ["invoke.unknown-tool"] },
  );
  expect(report.checks).toMatchObject([
    {
      requirement: expect.stringContaining("unknown tool"),
      expected: "404 not_invocable",
      actual: "404 not_found",
      exchanges: [
        {
          request: expect.stringContaining("authorization: Bearer [token]"),
          response: expect.stringContaining('"not_found"'),
        },
      ],
    },
  ]);
});

test("a sidecar that dies in a SHOULD check fails, and later checks are not run", async () => {
  const parts = intercept((req, _, context) => req.url.endsWith("%zz") && crash(context));
  const report = await checkVariant({ parts }, { only: ["routing.malformed-path", "body.oversize"] });
  expect(report.verdict).toBe("fails");
  expect(resultOf(report, "http.stays-up").message).toContain("during routing.malformed-path");
  expect(resultOf(report, "body.oversize").status).toBe("not-run");
});

test("a sidecar with no session is not blamed for it", async () => {
  const noSession = () => {
    throw new Refusal("no_context", "No session");
  };
  const parts = {
    "invocation.invoke": () => noSession,
    state: (state) => ({ ...state, snapshot: noSession, subsystem: noSession }),
  };
  const report = await checkVariant({ parts }, { require: ["invoke"] });
  expect(findings(report)).toEqual([]);
  expect(resultOf(report, "state.shape").message).toContain("active agent session");
  expect(report.verdict).toBe("incomplete");
});

test("the model's failure shrinks to a few steps, which its seed repeats", async () => {
  const parts = changeReplay((replay) => replay.slice(-3));
  const counterexample = async () =>
    resultOf(await checkVariant({ parts }, { only: ["model.*"], seed: 5 }), "model.sequences").counterexample;
  const steps = await counterexample();
  expect(steps.split(", ").length).toBeLessThanOrEqual(3);
  expect(steps).toMatch(/emit .*resume/);
  expect(await counterexample()).toBe(steps);
});

describe("the library", () => {
  test("tells its progress, seed first, and prints nothing", async () => {
    const writes = [vi.spyOn(process.stdout, "write"), vi.spyOn(process.stderr, "write")];
    const events = [];
    await checkVariant({}, { only: ["health.shape"], onProgress: (event) => events.push(event) });
    expect(writes.flatMap((write) => write.mock.calls)).toEqual([]);
    vi.restoreAllMocks();
    expect(events).toMatchObject([
      { type: "run-started", seed: 1, ids: ["health.shape"] },
      { type: "check-started", id: "health.shape" },
      { type: "check-ended", result: { status: "pass" } },
    ]);
  });

  test("stops on abort, and leaves no call in flight", async () => {
    const { url, calls } = await variant();
    const controller = new AbortController();
    const running = checkSidecar({ target: url, only: ["concurrency.*"], signal: controller.signal });
    await vi.waitUntil(() => calls.inFlight().length > 0, { interval: 1, timeout: 30_000 });
    controller.abort(new Error("enough"));
    await expect(running).rejects.toThrow("enough");
    await expect.poll(() => calls.inFlight(), { timeout: 10_000 }).toEqual([]);
  });
});
