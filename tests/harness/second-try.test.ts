// The rule for whether a failure counts, on checks that do as they are told and on virtual time.
import { describe, expect, test } from "vitest";
import { NotRun, Violation } from "../../harness/runner/outcomes.ts";
import { Room } from "../../harness/runner/room.ts";
import { runSuite } from "../../harness/runner/run.ts";
import { intercept } from "../subjects/variant/changes.ts";
import { later } from "../subjects/world.ts";
import { inMemory } from "../support/in-memory.ts";
import { checkVariant, withVariantInMemory } from "../support/sidecars.ts";

const IDS = ["one", "other", "takes-it"];
const ODDLY = { name: "written oddly", requirement: "takes-it" };

/** Runs `story` as the check `one`, beside a check that takes a second. Gives the results, and how each try was made. */
function tried(story, variations = []) {
  const tries = [];
  const requirements = IDS.map((id) => ({ id, level: "must", profile: "core", text: id }));
  return inMemory(async ({ clock }) => {
    let breaches;
    async function plan(round) {
      let isOtherRunning = true;
      async function other() {
        await round.time.pause(1000);
        isOtherRunning = false;
      }
      async function run(attempt) {
        tries.push([isOtherRunning ? "beside" : "alone", ...attempt.variations.map(({ name }) => name)].join(", "));
        await story({ ...attempt, stall: (ms) => clock.stall(ms), pause: (ms) => round.time.pause(ms) });
      }
      breaches = round.breaches;
      const tasks = [
        { id: "one", run, variations },
        { id: "other", run: other },
      ];
      return {
        subject: { kind: "sidecar", name: "it" },
        stages: [{ tasks, atOnce: 2 }],
        commandLine() {},
      };
    }
    const [{ status, message }] = (await runSuite({ requirements, plan }, { clock })).checks;
    return { status, message, tries, breaches: breaches.of("takes-it").map(({ message }) => message) };
  });
}

const fail = (evidence) => Promise.reject(new Violation("Wrong.", evidence));
const inWindow =
  (allowedMs, takesMs) =>
  ({ doubts, pause }) => {
    doubts.raise(allowedMs);
    return pause(takesMs).then(() => fail());
  };
const afterStall =
  (ms, evidence) =>
  ({ stall }) => {
    stall(ms);
    return fail(evidence);
  };
const atFirst = (story) => (attempt) => attempt.isSecond || story(attempt);

describe("a failure", () => {
  test.for([{}, { allowedMs: 5000 }])("beyond doubt counts at once: %j", async (evidence) => {
    expect(await tried(atFirst(() => fail(evidence)))).toMatchObject({ status: "fail", tries: ["beside"] });
  });

  const IN_DOUBT = Object.entries({
    "after a doubt": inWindow(undefined, 0),
    "late in a window": inWindow(60, 61),
  });

  test.for(IN_DOUBT)("%s counts only if it comes again, alone and plainly", async ([, story]) => {
    const tries = ["beside, written oddly", "alone"];
    const passed = { status: "pass", tries: [...tries, "alone, written oddly"], breaches: [] };
    expect(await tried(atFirst(story), [ODDLY])).toMatchObject(passed);
    expect(await tried(story, [ODDLY])).toMatchObject({ status: "fail", message: "Wrong.", tries });
  });

  test("early in a window counts at once", async () => {
    expect(await tried(atFirst(inWindow(60, 59)))).toMatchObject({ status: "fail", tries: ["beside"] });
  });

  test("by a time-out is excused by a stall of more than a third of it", async () => {
    const stalling = (ms) => afterStall(ms, { allowedMs: 6000 });
    expect(await tried(stalling(1900))).toMatchObject({ status: "fail", tries: ["beside"] });
    expect(await tried(atFirst(stalling(2100)))).toMatchObject({ status: "pass", tries: ["beside", "alone"] });
    expect(await tried(stalling(2100))).toMatchObject({
      status: "not-run",
      message: expect.stringContaining("stalled"),
    });
  });

  test("by a wrong answer is excused by no stall", async () => {
    expect(await tried(afterStall(60_000, {}))).toMatchObject({ status: "fail", tries: ["beside"] });
  });

  test.for([0, 61])("that only a variation causes is a breach of its requirement, %i ms into a window", async (ms) => {
    expect(await tried((attempt) => attempt.variations.length > 0 && inWindow(60, ms)(attempt), [ODDLY])).toMatchObject(
      {
        status: "pass",
        breaches: ["A request written oddly is not understood, though a plain one is. Wrong."],
      },
    );
  });

  // By try. The first five go as they would if the variation were the cause, and the rest are plain.
  test.for(["x.xxx.x", "x.xxx...x", "x.xxx.....x"])("that comes and goes is no variation's: %s", async (pattern) => {
    const fates = [...pattern];
    const result = await tried(() => fates.shift() === "x" && fail(), [ODDLY]);
    expect(result).toMatchObject({ status: "fail", message: "Wrong.", breaches: [] });
  });

  test("that a variation causes stands if the later plain tries cannot tell", async () => {
    let plainTries = 0;
    const story = ({ variations }) =>
      variations.length > 0 ? fail() : ++plainTries > 1 && Promise.reject(new NotRun("It is worn out."));
    expect((await tried(story, [ODDLY])).breaches).toHaveLength(1);
  });

  test("beyond doubt that does not come again is a race, and counts", async () => {
    expect(
      await tried(
        atFirst(() => fail()),
        [ODDLY],
      ),
    ).toMatchObject({
      status: "fail",
      message: "Wrong. It does not happen every time.",
      breaches: [],
    });
  });

  test("beyond doubt stands if the second try cannot tell", async () => {
    const story = ({ isSecond }) => (isSecond ? Promise.reject(new NotRun("It is worn out.")) : fail());
    expect(await tried(story, [ODDLY])).toMatchObject({ status: "fail", message: "Wrong." });
  });
});

describe("a correct sidecar passes", () => {
  test.for(["cancel.authorizing", "timeout.only-its-call", "events.prompt"])(
    "%s wherever the machine stalls for 3 s",
    async (id) => {
      for (const stallsAt of [9, 10, 11, 12]) {
        let requests = 0;
        let stall;
        const parts = intercept(() => void (++requests === stallsAt && stall(3000)));
        const { checks } = await withVariantInMemory({ parts }, ({ check, clock }) => {
          stall = (ms) => clock.stall(ms);
          return check({ only: [id] });
        });
        expect([requests >= stallsAt, checks[0].status]).toEqual([true, "pass"]);
      }
    },
  );

  test("if it closes a connection just as that is used again", async () => {
    const [used, closed] = [new WeakSet(), []];
    const parts = intercept(({ socket, method, path }) => {
      if (!used.has(socket) || method !== "POST") return void used.add(socket);
      closed.push(path);
      return Boolean(later(0, () => socket.destroy()));
    });
    const { checks } = await checkVariant({ parts }, { only: ["cancel.*", "envelope.*", "race.*"] });
    expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
    expect(closed).toContain("/cancel");
  });
});

test("work that is heavier than the room runs alone", async () => {
  const [room, running, together] = [new Room(4, 2), new Set(), []];
  const work = (id) => async () => {
    together.push([...running.add(id)]);
    await new Promise(setImmediate);
    running.delete(id);
  };
  await Promise.all([1, 9, 1, 0].map((weight, id) => room.take(weight, work(id))));
  expect(together).toEqual([[0], [0, 2], [0, 2, 3], [1]]);
});
