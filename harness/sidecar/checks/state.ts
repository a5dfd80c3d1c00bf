import { isDeepStrictEqual } from "node:util";
import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import { eachAtOnce, eachInTurn, NotRun, orError, show, Violation } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import { type EventStream, named } from "../http/event-stream.ts";
import type { Reply } from "../http/exchange.ts";
import { awkward, DEEP_VALUES } from "../steps/awkward.ts";
import { EVENTS_ARRIVE, subscribe } from "../steps/events.ts";
import { expectEqual, expectError, expectFields, expectThat, relyingOn, showing } from "../steps/expect.ts";
import { disguises, expectRefusal, INHERITED_NAMES, odd, read, readBothRoutes } from "../steps/routes.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { type Borrowed, expectValue, ofSteadySubsystems } from "../steps/state.ts";
import { type Check, check } from "./check.ts";
import { shapeCheck } from "./envelope.ts";

/** What a check that reads a value back takes for granted. */
const READABLE = ["state.subsystem-wrapped", "state.subsystem-agrees"];

// Each follows one that some language takes for equal, in case the sidecar stores only what has changed.
const EMPTY_IN_TURN = [null, false, 0, "", [], {}, null, "", false, [], null, 0, {}, "", {}, false];
const ALIKE_IN_TURN = [0, "0", false, "False", "false", 1, "1", true, 1, "1.0", "1", "null", null];

/** Whether it could be judged: a subsystem that changes all the time cannot. */
async function compareWithWhole(s: Sidecar, name: Subsystem): Promise<boolean> {
  let mismatches = 0;
  for (let attempt = 0; attempt < 6; attempt++) {
    const [before, part] = [await read(s, "/state"), await read(s, `/state/${name}`)];
    const [expected, actual] = [before, part].map((reply) => expectFields(reply)[name]);
    // A key that is missing is the finding of another check.
    if (expected === undefined || actual === undefined) return false;
    if (isDeepStrictEqual(actual, expected)) return true;
    const unchanged = isDeepStrictEqual(expectFields(await read(s, "/state"))[name], expected);
    if (unchanged && ++mismatches === 3) expectEqual(`The value in /state/${name}`, actual, expected, before, part);
  }
  return false;
}

/** Any `state.changed` may be an unrelated one, so the change must be readable at one of them. */
async function expectReadableAtEvent(s: Sidecar, live: EventStream, subsystem: Borrowed): Promise<void> {
  const value = [{ id: unique("changed"), conformance: true }];
  let seen = live.events.length;
  const nextChange = () => live.events.slice(seen).find(named("state.changed"));
  const elapsed = s.time.stopwatch();
  const setting = subsystem.set(value);
  const announced = live.watch(nextChange);
  // No event follows a change that was never made.
  if (!(await Promise.race([announced, setting.then(() => announced)]))) {
    await setting;
    s.attempt.doubts.dismiss();
    const evidence = { shown: [live], reliesOn: EVENTS_ARRIVE, allowedMs: s.timeoutMs };
    expectThat(false, `No state.changed arrived after ${subsystem.name} was set.`, evidence);
  }
  for (;;) {
    seen = live.events.length;
    const replies = await readBothRoutes(s, subsystem.name);
    const stale = replies.find((reply) => !isDeepStrictEqual(subsystem.valueIn(reply), value));
    if (!stale) return setting;
    await s.time.within(s.timeoutMs, setting);
    const another = elapsed() < s.timeoutMs && (await live.watch(nextChange, s.allowed("moment")));
    // The old value is no change of the sidecar's own, so one sight of it is enough.
    const isPlainlyOld = isDeepStrictEqual(subsystem.valueIn(stale), subsystem.original) && elapsed() < s.timeoutMs;
    if (!another && isPlainlyOld) s.attempt.doubts.dismiss();
    else if (!another) s.doubt();
    expectThat(another, `When state.changed had arrived, ${stale.request.route} did not show the change.`, {
      expected: show(value),
      actual: show(subsystem.valueIn(stale)),
      shown: [live, stale],
      reliesOn: READABLE,
    });
  }
}

function wrappingProblem({ request, succeeded, envelope: { result } }: Reply): string | undefined {
  const name = SUBSYSTEMS.find((subsystem) => request.route === `GET /state/${subsystem}`);
  return name && succeeded && result !== undefined && !(name in fieldsOf(result))
    ? "is not wrapped in its name"
    : undefined;
}

export const STATE_CHECKS: Check[] = [
  shapeCheck("state.shape", "/state", "state"),
  check("state.subsystem-wrapped", { everyReply: wrappingProblem }, async (s) => {
    for (const name of SUBSYSTEMS) {
      const reply = await read(s, `/state/${name}`);
      expectThat(name in expectFields(reply), `The result of GET /state/${name} is not wrapped in its name.`, {
        expected: `{"${name}": …}`,
        actual: show(reply.result),
      });
    }
  }),
  check("state.subsystem-agrees", async (s) => {
    let judged = 0;
    for (const name of SUBSYSTEMS) if (await compareWithWhole(s, name)) judged++;
    if (judged === 0) throw new NotRun("It needs a subsystem that both routes give and that holds still for a moment.");
  }),
  check("state.unknown-subsystem", async (s) => {
    const names = ["no-such-name", "approvalMode", "sessionId", "Todos", "todo", ...INHERITED_NAMES];
    await eachInTurn(names, async (name) => expectError(await read(s, `/state/${name}`), "unknown_subsystem"));
    for (const name of disguises("todos")) await expectRefusal(s, odd("GET", `/state/${name}`));
  }),
  check("state.change-readable", { needs: ["setState", "safe-call"] }, async (s) => {
    const { live } = await subscribe(s);
    return ofSteadySubsystems(s, SUBSYSTEMS.length, eachInTurn, (one) => expectReadableAtEvent(s, live, one));
  }),
  check("state.empty-values", { needs: ["setState"], phase: "alone" }, (s) =>
    ofSteadySubsystems(s, 2, eachAtOnce, async (subsystem) => {
      for (const value of [...EMPTY_IN_TURN, ...ALIKE_IN_TURN.map((one) => subsystem.marked(one))]) {
        await subsystem.set(value);
        await relyingOn(["state.subsystem-agrees", "state.change-readable"], () => expectValue(s, subsystem, value));
      }
    }),
  ),
  check("state.values-intact", { needs: ["setState"], phase: "alone" }, (s) => {
    const { values, long, manyItems } = awkward(s, "state");
    const [workflow, teammates, swarm] = values;
    const newest = {
      workflow,
      todos: manyItems(3000).map((item) => ({ ...item, conformance: true })),
      goal: { conformance: { nested: {} } },
      plan: { text: long(70_000) },
      teammates: [teammates],
      swarm: { swarm },
    };
    return ofSteadySubsystems(s, SUBSYSTEMS.length, eachInTurn, async (subsystem) => {
      // A sidecar that merges the new value into the old one keeps these.
      await subsystem.set({ "conformance-replaced": true, conformance: { nested: { replaced: true } } });
      const value = subsystem.marked(newest[subsystem.name]);
      await subsystem.set(value);
      await relyingOn([...READABLE, "state.change-readable"], () => expectValue(s, subsystem, value));
      for (const deep of subsystem.name === "swarm" ? DEEP_VALUES.map((conformance) => ({ conformance })) : []) {
        if (await orError(Violation, subsystem.set(deep))) return;
        await showing([], "With a deeply nested value: ", () => expectValue(s, subsystem, deep));
      }
    });
  }),
];
