import { isDeepStrictEqual } from "node:util";
import { SUBSYSTEMS, type Subsystem } from "../../../specs/protocol/constants.ts";
import stateSchema from "../../../specs/schemas/state.json" with { type: "json" };
import { validatorFor } from "../../../specs/validator.ts";
import { NotRun, show } from "../../runner/outcomes.ts";
import { Call } from "../steps/calls.ts";
import { subscribe } from "../steps/events.ts";
import { expectEqual, expectError, expectFields, expectOk, expectShape, expectThat } from "../steps/expect.ts";
import { INHERITED_NAMES } from "../steps/routes.ts";
import { type Sidecar, unique } from "../steps/sidecar.ts";
import { borrow, expectState, read, readBothRoutes, setState } from "../steps/state.ts";
import { type EventStream, named } from "../wire/event-stream.ts";
import type { Reply } from "../wire/reply.ts";
import type { Check } from "./check.ts";

const validateState = validatorFor(stateSchema);
/** How long after a `state.changed` that came too early a later one may still turn out to be the change's own. */
const LATER_EVENT_MS = 500;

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
async function expectReadableAtEvent(s: Sidecar, live: EventStream, subsystem: Subsystem): Promise<void> {
  const value = [{ id: unique("changed") }];
  let seen = live.events.length;
  const nextChange = () => live.events.slice(seen).find(named("state.changed"));
  const setting = new Call(s, "setState", { subsystem, value });
  if (!(await live.watch(nextChange))) {
    expectOk(await setting.reply());
    expectThat(false, `No state.changed arrived after ${subsystem} was set.`, { shown: [live] });
  }
  for (let stale: Reply | undefined; ; ) {
    seen = live.events.length;
    stale = (await readBothRoutes(s, subsystem)).find(
      (reply) => !isDeepStrictEqual(expectFields(reply)[subsystem], value),
    );
    if (!stale) break;
    const another = setting.age() < s.timeoutMs && (await live.watch(nextChange, LATER_EVENT_MS));
    expectThat(another, `When state.changed had arrived, ${stale.request.route} did not show the change.`, {
      expected: show(value),
      actual: show(expectFields(stale)[subsystem]),
      shown: [live, stale],
    });
  }
  expectOk(await setting.reply());
}

export const STATE_CHECKS: Check[] = [
  {
    id: "state.shape",
    async run(s) {
      expectShape("the result of GET /state", expectOk(await read(s, "/state")), validateState);
    },
  },
  {
    id: "state.subsystem-wrapped",
    async run(s) {
      for (const name of SUBSYSTEMS) {
        const reply = await read(s, `/state/${name}`);
        expectThat(name in expectFields(reply), `The result of GET /state/${name} is not wrapped in its name.`, {
          expected: `{"${name}": …}`,
          actual: show(reply.result),
        });
      }
    },
  },
  {
    id: "state.subsystem-agrees",
    async run(s) {
      let judged = 0;
      for (const name of SUBSYSTEMS) if (await compareWithWhole(s, name)) judged++;
      if (judged === 0)
        throw new NotRun("It needs a subsystem that both routes give and that holds still for a moment.");
    },
  },
  {
    id: "state.unknown-subsystem",
    async run(s) {
      for (const name of ["no-such-name", "approvalMode", "sessionId", "Todos", "todo", ...INHERITED_NAMES]) {
        expectError(await read(s, `/state/${name}`), "unknown_subsystem");
      }
    },
  },
  {
    id: "state.change-readable",
    needs: ["setState", "safe-call"],
    calls: 1,
    async run(s) {
      const { live } = await subscribe(s);
      for (const subsystem of SUBSYSTEMS) {
        await borrow(s, subsystem);
        await expectReadableAtEvent(s, live, subsystem);
      }
    },
  },
  {
    id: "state.empty-values",
    needs: ["setState"],
    alone: true,
    async run(s) {
      await borrow(s, "swarm");
      for (const value of [false, null, 0, ""]) {
        await setState(s, "swarm", value);
        await expectState(s, "swarm", value);
      }
    },
  },
  {
    id: "state.values-intact",
    needs: ["setState"],
    alone: true,
    async run(s) {
      const values: [Subsystem, unknown][] = [
        ["plan", { replaced: true, nested: { replaced: true } }],
        ["plan", { text: " café 你好 🙂\n", nested: { none: null, list: [null, 0, 1.5, false, "", {}] } }],
        ["todos", Array.from({ length: 300 }, (_, index) => ({ id: String(300 - index) }))],
        ["goal", {}],
      ];
      const newest = new Map(values);
      for (const subsystem of newest.keys()) await borrow(s, subsystem);
      for (const [subsystem, value] of values) await setState(s, subsystem, value);
      for (const [subsystem, value] of newest) await expectState(s, subsystem, value);
    },
  },
];
