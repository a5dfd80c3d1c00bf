import { expect, test } from "vitest";
import { startMock } from "../../mock-server/index.ts";
import { validatorFor } from "../../specs/compile-validator.ts";
import { BUILT_IN_SCENARIOS } from "../../specs/scenario.ts";
import eventsSchema from "../../specs/schemas/pi-events.json" with { type: "json" };
import stateSchema from "../../specs/schemas/pi-state.json" with { type: "json" };
import { call, mockFor, saved, send } from "../mock/support.ts";
import { codeBlocks } from "../support/docs.ts";

const [stateProblems, eventProblems] = [validatorFor(stateSchema), validatorFor(eventsSchema)];

const CALLS = [
  ["todo", { action: "create", subject: "a", skills: [{ name: "tdd", role: "guard" }], assignee: "scout" }],
  ["todo", { action: "create", tasks: [{ subject: "b" }, { subject: "c", blockedBy: [0] }] }],
  ["todo", { action: "next" }],
  ["goal", { action: "create", objective: "a", tokenBudget: "2k", acceptance: ["It works"] }],
  ["goal", { action: "update", objective: "b" }],
  ["goal", { action: "complete" }],
  ["run-control", { argv: ["test"] }],
  ["teammate", { tasks: [{ prompt: "a", name: "scout" }, { prompt: "b" }], background: true }],
  ["teammate-send", { to: "scout", message: "Hurry" }],
  ["plan-enter", {}],
  ["plan-update", { markdown: "# A" }],
  ["plan-confirm", {}],
];

test.for([...BUILT_IN_SCENARIOS.map((name) => [name, undefined]), ["default", "pi"]])(
  "the scenario %s, like %s, keeps to pi's schemas while its tools and its timeline run",
  async ([name, like]) => {
    // `shapes` checks every value as it is set. The journal shows, apart from that, what went out.
    const scenario = {
      extends: name,
      shapes: "pi",
      permissions: [{ tool: "*", action: "allow" }],
      faults: { latencyMs: 0 },
    };
    const mock = await mockFor({ scenario, like, clock: "manual" });
    expect(stateProblems(mock.state())).toEqual([]);
    for (const [tool, args] of CALLS) expect(await call(mock, tool, args), tool).toMatchObject({ status: 200 });
    for (let step = 0; step < 8; step++) {
      expect(stateProblems(mock.state())).toEqual([]);
      await mock.advance(400);
    }
    const events = mock.journal({ kind: "event" }).filter(({ stream, truncated }) => stream === "events" && !truncated);
    expect(events.flatMap(({ name, body }) => eventProblems({ [name]: body }))).toEqual([]);
    expect(events.map(({ name }) => name)).toEqual(expect.arrayContaining(["teammate.progress", "run.transition"]));
    expect(mock.warnings).toEqual([]);
  },
);

const SLIPS = `state:
  todos: [{ titel: x }]
tools:
  sync:
    cases:
      - sequence:
          - state: { approvalMode: always }
timeline:
  - everyMs: 100
    events:
      - { name: todo.updated, payload: { count: "{{count}}", tasks: none } }
      - { name: sync.done, payload: 5 }
`;

test("with `shapes: pi`, each slip is an error with its line and path", async () => {
  const { message } = await startMock({ scenario: saved("s.yaml", `${SLIPS}shapes: pi\n`) }).catch((error) => error);
  expect(message).toMatch(/:2\b.*\$\.state\.todos\[0\]\.subject is missing/);
  expect(message).toMatch(
    /:7\b.*\$\.tools\.sync\.cases\[0\]\.sequence\[0\]\.state\.approvalMode must be one of "acceptEdits"/,
  );
  expect(message).toMatch(/:11\b.*\$\.timeline\[0\]\.events\[0\]\.payload\.tasks must be array/);
  expect(message).not.toMatch(/payload\.count|events\[1\]/);
});

test("without it, any value is legal", async () => {
  const mock = await mockFor({ scenario: saved("s.yaml", SLIPS) });
  expect(mock.state().todos).toEqual([{ titel: "x" }]);
});

test("a value from a placeholder or the control API is refused as it is set", async () => {
  const mock = await mockFor({
    scenario: { shapes: "pi", tools: { mode: { state: { approvalMode: "{{args.to}}" } } } },
  });
  expect((await call(mock, "mode", { to: "plan" })).status).toBe(200);
  expect(await call(mock, "mode", { to: "always" })).toMatchObject({
    status: 500,
    error: expect.stringContaining("$.state.approvalMode"),
  });
  const refusal = await send(mock.control, "/api/events", { name: "plan.mode", payload: { mode: "plan" } });
  expect(refusal).toMatchObject({ status: 400, error: expect.stringContaining("$.payload.isPlanMode is missing") });
  expect(mock.state().approvalMode).toBe("plan");
});

test("the guide's scenario is held to pi's shapes, and plays", async () => {
  const example = codeBlocks("docs/scenarios.md", "yaml").find((block) => block.includes("shapes: pi"));
  const mock = await mockFor({ scenario: saved("s.yaml", example), clock: "manual" });
  await mock.advance(1000);
  expect(mock.state().approvalMode).toBe("acceptEdits");
  expect(() => mock.setState({ todos: [{ titel: "x" }] })).toThrow("$.state.todos[0]");
});
