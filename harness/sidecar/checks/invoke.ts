import { FIXTURE_TOOLS, type Fixture } from "../../../specs/protocol/constants.ts";
import { eachAtOnce, orError, show, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { EventStream, named, type SseEvent } from "../http/event-stream.ts";
import { Reply } from "../http/exchange.ts";
import { awkward, DOUBLES } from "../steps/awkward.ts";
import { call, callOf, cancel, hasFixtures, safeCall, safeTools, sendCall, toolPath } from "../steps/calls.ts";
import { distinctEvents, emit, expectDelivered } from "../steps/emit.ts";
import { caughtUp, idOf, subscribe } from "../steps/events.ts";
import {
  expectEqual,
  expectError,
  expectFields,
  expectOk,
  expectShape,
  expectThat,
  relyingOn,
} from "../steps/expect.ts";
import { Call, held, running } from "../steps/in-flight.ts";
import { disguises, expectRefusal, INHERITED_NAMES, rowsOf } from "../steps/routes.ts";
import { ABSENT_TOOL, isStream } from "../steps/rows.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { Borrowed, expectValue, mishapOf } from "../steps/state.ts";
import { Tally } from "../steps/tally.ts";
import { byCalls, type Check, check, EVERY_SAFE_CALL } from "./check.ts";
import { resultFits } from "./envelope.ts";

function resultProblem(reply: Reply, token: string): string | undefined {
  const problem = resultFits("POST /tools/:name", "invoke-result")(reply, token);
  // That one is the finding of invoke.id-assigned.
  if (!problem?.endsWith("which $.invokeId is missing") || reply.request.request.json?.invokeId) return problem;
}

/** The arguments that each fixture tool requires, as empty as they can be. */
const REQUIRED_ARGS: Partial<Record<Fixture, Record<string, unknown>>> = {
  echo: { text: "" },
  progress: { steps: 1, intervalMs: 0 },
  fail: { message: "" },
  wait: { ms: 0 },
  held: { ms: 0 },
  emit: { events: [] },
  setState: { subsystem: "no-such-name", value: null },
};

/** Spoils each required argument of each tool in turn. An echo then shows that a run would have been counted. */
async function expectInvalid(s: Sidecar, spoiled: (value: unknown) => unknown[]): Promise<void> {
  const tally = new Tally(s);
  for (const [fixture, args] of Object.entries(REQUIRED_ARGS) as [Fixture, object][]) {
    for (const [name, value] of hasFixtures(s, fixture) ? Object.entries(args) : []) {
      for (const other of spoiled(value))
        expectError(await call(s, fixture, { ...args, [name]: other, key: tally.key }), "invalid_args");
    }
  }
  await tally.expect({ started: 0 });
  expectOk(await call(s, "echo", { text: "valid", key: tally.key }));
  await tally.expect({ started: 1 });
}

/** `key` is the one optional string. A sidecar is held to its type only if its own schema gives that. */
async function listsKeyAsString(s: Sidecar): Promise<boolean> {
  const tools = [expectOk(await s.get("/tools"))].flat().map(fieldsOf);
  const { properties } = fieldsOf(tools.find(({ name }) => name === FIXTURE_TOOLS.echo)?.parameters);
  return fieldsOf(fieldsOf(properties).key).type === "string";
}

/** Calls begin with no stream open, and then see one of each kind open and close. */
async function expectNoNeedOfStreams(s: Sidecar): Promise<void> {
  const authorizing = hasFixtures(s, "held") ? [await held(s)] : [];
  const calls = [...authorizing, await running(s)];
  const rows = rowsOf(s).filter(isStream);
  const opened = await Promise.all(rows.map((row) => orError(Violation, s.stream(row))));
  const streams = opened.filter((stream) => stream instanceof EventStream);
  for (const stream of streams) stream.close();
  // The sidecar may learn of that only when it next writes.
  for (const text of ["first", "second", "third"]) await s.pause(10).then(() => call(s, "echo", { text }));
  const harmed = calls.find(({ outcome }) => outcome && !(outcome instanceof Reply && outcome.succeeded));
  const evidence = { shown: harmed && [...streams, harmed], reliesOn: ["timeout.{executing,zero}"] };
  expectThat(!harmed, "After the last stream had closed, a call in flight was ended.", evidence);
}

/** A client learns the id that the sidecar made up from the call's progress, and can cancel the call by it. */
async function expectMadeUpIdWorks(s: Sidecar): Promise<void> {
  const [{ live, start }, ms] = [await subscribe(s), s.allowed("lasting")];
  s.attempt.doubts.raise(ms / 2);
  const waiting = new Call(s, "wait", { ms }, { request: { json: { args: { ms } } } });
  const isOwn = (event: SseEvent) =>
    named("tool.progress", { name: FIXTURE_TOOLS.wait })(event) && idOf(event) > idOf(start);
  const progress = await live.expect("The progress of a call with no invokeId", isOwn);
  expectOk(await cancel(s, String(fieldsOf(progress.payload).invokeId)));
  expectError(await waiting.finished(), "cancelled");
}

async function expectDoublesKept(s: Sidecar): Promise<void> {
  const [{ live }, burst, value] = [await subscribe(s), distinctEvents(1, () => DOUBLES), { conformance: DOUBLES }];
  await emit(s, burst);
  await caughtUp(s, live);
  expectDelivered("the live stream", live, burst);
  for (const one of hasFixtures(s, "setState") ? await Borrowed.upTo(1, s) : []) {
    const mishap = await mishapOf(s, one, () => one.set(value).then(() => expectValue(s, one, value)));
    if (mishap instanceof Violation) throw mishap;
  }
}

export const INVOCATION_CHECKS: Check[] = [
  check("invoke.needs-no-stream", { needs: ["echo", "wait", "log"], phase: "unwatched" }, expectNoNeedOfStreams),
  check("invoke.unknown-tool", async (s) => {
    const inherited = INHERITED_NAMES.filter((name) => s.run.listedTools?.has(name) === false);
    for (const name of [ABSENT_TOOL, ...inherited])
      expectError(await s.post(toolPath(name), { args: {} }), "not_invocable");
  }),
  check("invoke.exact-name", { needs: ["echo"] }, async (s) => {
    const [{ echo }, request] = [FIXTURE_TOOLS, { method: "POST", json: { args: { text: "near" } } }];
    const near = [echo.toUpperCase(), echo.slice(0, -1), `${echo}o`].filter((name) => !s.run.listedTools?.has(name));
    for (const name of near) expectError(await sendCall(s, { ...request, path: toolPath(name) }), "not_invocable");
    for (const name of disguises(echo)) await expectRefusal(s, { ...request, path: `/tools/${name}`, odd: true });
  }),
  byCalls("invoke.not-callable", "inert"),
  byCalls("invoke.id-conflict"),
  byCalls("invoke.conflict-harmless"),
  byCalls("invoke.id-reusable"),
  byCalls("invoke.id-outlives-tool"),
  check("invoke.result-shape", { ...EVERY_SAFE_CALL, everyReply: resultProblem }, async (s) => {
    for (const probe of safeTools(s)) {
      const result = expectOk(await safeCall(s, { invokeId: unique("call") }, probe));
      expectShape(`the result of a call of ${show(probe.tool)}`, result, "invoke-result");
    }
  }),
  check("invoke.runs-once", { needs: ["echo", "log"] }, async (s) => {
    const tally = new Tally(s);
    for (const calls of [1, 2]) {
      expectOk(await call(s, "echo", { text: "again", key: tally.key }));
      await tally.expect({ started: calls });
    }
  }),
  check("invoke.passes-values", { needs: ["echo"] }, async (s) => {
    for (const text of awkward(s, "arguments").texts) {
      const { content, details } = expectFields(await call(s, "echo", { text }));
      const parts = Array.isArray(content) ? content.map(fieldsOf).map(({ type, text }) => ({ type, text })) : content;
      expectEqual("The content of the echo", parts, [{ type: "text", text }]);
      expectEqual("The text in the details of the echo", fieldsOf(details).text, text);
    }
  }),
  check("invoke.terminate", { needs: ["echo"] }, async (s) => {
    for (const terminate of [true, undefined, true, false]) {
      const result = expectFields(await call(s, "echo", { text: "bye", terminate }));
      expectEqual("The result's terminate", result.terminate ?? false, terminate ?? false);
    }
  }),
  check("invoke.tool-call-id", EVERY_SAFE_CALL, async (s) => {
    const seen = new Set<unknown>();
    const invokeId = unique("call");
    for (const [at, probe] of safeTools(s).entries()) {
      for (const fields of at === 0 ? [{ invokeId }, {}, { invokeId }, {}] : [{ invokeId }, {}]) {
        const { toolCallId } = expectFields(await safeCall(s, fields, probe));
        expectThat(!seen.has(toolCallId), `Two calls got the same toolCallId, ${show(toolCallId)}.`);
        seen.add(toolCallId);
      }
    }
  }),
  check("invoke.id-echoed", EVERY_SAFE_CALL, async (s) => {
    const ids = [...awkward(s, "ids").ids(), String(Date.now()), ...INHERITED_NAMES.slice(0, 2)];
    for (const [at, probe] of safeTools(s).entries()) {
      for (const invokeId of at === 0 ? ids : [unique("call")])
        expectEqual("The result's invokeId", expectFields(await safeCall(s, { invokeId }, probe)).invokeId, invokeId);
    }
  }),
  check("invoke.id-assigned", { ...EVERY_SAFE_CALL, phase: "alone" }, async (s) => {
    for (const probe of safeTools(s)) {
      const { invokeId } = expectFields(await safeCall(s, {}, probe));
      expectThat(typeof invokeId === "string" && invokeId !== "", "The result of a call with no invokeId has none.", {
        expected: "a string",
        actual: show(invokeId),
      });
    }
    // Ids that come from a clock, or from the tool's name, make such calls conflict.
    for (let round = 0; round < 3 && hasFixtures(s, "wait"); round++) {
      await eachAtOnce([1, 2, 3, 4], async () => expectOk(await call(s, "wait", { ms: 10 })));
    }
    if (hasFixtures(s, "wait")) await relyingOn(["events.*", "cancel.executing"], () => expectMadeUpIdWorks(s));
  }),
  check("invoke.tool-error", { needs: ["fail"] }, async (s) => {
    const messages = ["The operation was aborted or cancelled", "permission denied", ...awkward(s, "errors").texts];
    for (const message of messages) expectError(await call(s, "fail", { message }), "tool_error");
  }),
  check("invoke.absent-args", { needs: ["echo", "denied"] }, async (s) => {
    for (const way of [{ note: "with no args" }, { text: "", note: "with an empty body" }]) {
      // conformance-denied is the one callable fixture that requires no argument, whether or not it is then denied.
      const reply = await sendCall(s, { ...callOf("denied", undefined), ...way });
      if (!reply.succeeded) expectError(reply, "permission_denied");
      expectError(await sendCall(s, { ...callOf("echo", undefined), ...way }), "invalid_args");
    }
  }),
  check("invoke.args-not-object", { needs: ["echo", "denied"] }, async (s) => {
    for (const args of [null, [], "text", 0, true]) {
      const note = `with args: ${JSON.stringify(args)}`;
      for (const tool of ["echo", "denied"] as const)
        expectError(await sendCall(s, { ...callOf(tool, args), note }), "invalid_args");
    }
  }),
  check("invoke.args-required", { needs: ["echo", "log"] }, async (s) => {
    await expectInvalid(s, () => [undefined]);
    expectError(await call(s, "echo", { Text: "in another letter case" }), "invalid_args");
    // What is there but empty is not missing.
    for (const fixture of ["echo", "progress", "wait", "held"] as const)
      if (hasFixtures(s, fixture))
        await relyingOn(["invoke.passes-values"], async () => expectOk(await call(s, fixture, REQUIRED_ARGS[fixture])));
  }),
  check("invoke.args-type", { needs: ["echo", "log"] }, async (s) => {
    await expectInvalid(s, (value) => (typeof value === "string" ? [{ an: "object" }, {}] : []));
    if (await listsKeyAsString(s)) expectError(await call(s, "echo", { text: "optional", key: {} }), "invalid_args");
  }),
  check("invoke.doubles", { needs: ["emit"], phase: "alone" }, expectDoublesKept),
];
