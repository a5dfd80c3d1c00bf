import { expect, test } from "vitest";
import { call, drained, listen, mockFor, send, textOf } from "./support.ts";

async function project(scenario = "empty") {
  const mock = await mockFor({ scenario, clock: "manual" });
  const state = async (name) => (await send(mock, `/state/${name}`)).result[name];
  return { mock, state, stream: await listen(mock) };
}

test("it lists pi's tools beside the fixtures, and is quiet until called", async () => {
  const { mock, stream } = await project("default");
  const tools = (await send(mock, "/tools")).result;
  const core = tools.filter(({ owner }) => owner === "pi-core");
  expect(core.map(({ name, guiCallable }) => [name, guiCallable])).toEqual(
    ["read", "bash", "edit", "write"].map((name) => [name, false]),
  );
  expect(tools.filter(({ name }) => name.startsWith("conformance-"))).toHaveLength(10);
  await mock.advance(3_600_000);
  expect(await drained(mock, stream)).toEqual([]);
});

test("todo keeps the tasks, and announces each change", async () => {
  const { mock, state, stream } = await project();
  const todo = async (args) => textOf(await call(mock, "todo", args));
  expect(await todo({ action: "create", subject: "first" })).toBe("Created #0: first (pending)");
  expect(await drained(mock, stream)).toEqual(["todo.updated", "state.changed", "tool.invoked"]);
  expect(stream.named("todo.updated")).toEqual([{ count: 1, tasks: await state("todos") }]);
  expect(stream.named("state.changed")).toEqual([
    { revision: 1, subsystem: "todo.updated", subsystems: ["todo.updated"] },
  ]);

  await todo({ action: "create", subject: "second", blockedBy: ["0"] });
  await todo({ action: "next" });
  expect(await todo({ action: "list" })).toBe("#0: first (in_progress)\n#1: second (blocked)");
  await todo({ action: "update", id: "0", status: "completed" });
  expect(await todo({ action: "get", id: "1" })).toBe("#1: second (pending)");
  await todo({ action: "delete", id: "0" });
  expect(await state("todos")).toMatchObject([{ id: "1" }]);
  expect(await todo({ action: "get", id: "0" })).toBe("Error: Task not found: 0");
  await todo({ action: "clear" });
  expect(await state("todos")).toEqual([]);
});

test("todo creates a batch, whose tasks wait for each other by their places", async () => {
  const { mock, state } = await project("default");
  const create = (tasks) => call(mock, "todo", { action: "create", tasks });
  await create([{ subject: "build" }, { subject: "test", assignee: "scout" }, { subject: "ship", blockedBy: [0, 1] }]);
  expect((await state("todos")).slice(-3)).toMatchObject([
    { id: "4", status: "pending" },
    { id: "5", assignee: { kind: "teammate", id: "scout" } },
    { id: "6", status: "blocked", blockedBy: ["4", "5"] },
  ]);
  await call(mock, "todo", { action: "update", id: "4", status: "completed", summary: "built" });
  expect((await state("todos")).slice(-3)).toMatchObject([
    { summary: "built" },
    {},
    { status: "blocked", blockedBy: ["5"] },
  ]);
  expect(textOf(await call(mock, "todo", { action: "list", filter: { memberId: "scout" } }))).toBe(
    "#5: test (pending)",
  );

  expect((await create([{ subject: "alone", blockedBy: [1] }])).result.details.error).toContain("tasks[0].blockedBy");
  expect(await state("todos")).toHaveLength(7);
});

test("todo shows an entry that is no todo as it is", async () => {
  const { mock } = await project({ extends: "empty", state: { todos: [{ titel: "x" }, { id: "1", subject: "y" }] } });
  expect(textOf(await call(mock, "todo", { action: "list" }))).toBe('{"titel":"x"}\n#1: y');
  expect(textOf(await call(mock, "todo", { action: "delete" }))).toContain("give its id");
});

test.for([
  ["25k", 25_000],
  ["1.5M", 1_500_000],
  ["800", 800],
  [800, 800],
  ["plenty", undefined],
])("a token budget of %j is %j", async ([tokenBudget, tokens]) => {
  const { mock, state } = await project();
  await call(mock, "goal", { action: "create", objective: "a", tokenBudget });
  expect((await state("goal"))?.tokenBudget).toBe(tokens);
});

test.for([
  ["goal", { action: "get", verbose: true }, 400],
  ["todo", { action: "list", verbose: true }, 200],
  ["todo", { action: "create", subject: "" }, 400],
  ["teammate", { tasks: [] }, 400],
  ["teammate-list", { view: "everyone" }, 400],
  ["teammate-send", { to: "scout" }, 400],
  ["teammate-send", { to: "scout", mode: "abort" }, 200],
  ["ask-user-question", { questions: [{ question: "Yes?", options: [{ label: "Yes" }] }] }, 400],
])("%s with %j is %i, as in pi", async ([tool, args, status]) => {
  expect((await call(await mockFor(), tool, args)).status).toBe(status);
});

test("outside plan mode, the tools that work on a plan fail softly", async () => {
  const { mock } = await project();
  for (const tool of ["plan-status", "plan-review", "plan-confirm", "plan-update"]) {
    const { result } = await call(mock, tool, { markdown: "# A" });
    expect(result.details).toMatchObject({ mode: "act", revision: 0, error: "E_PLAN_MODE_REQUIRED" });
  }
});

test("a goal is created, changed and completed", async () => {
  const { mock, state, stream } = await project();
  expect(textOf(await call(mock, "goal", { action: "create" }))).toContain("give an objective");
  await call(mock, "goal", { action: "create", objective: "a" });
  await call(mock, "goal", { action: "update", objective: "b" });
  await call(mock, "goal", { action: "complete" });
  expect(await stream.next("goal.changed", 3)).toEqual(await state("goal"));
  expect(stream.named("goal.changed").map(({ text, status }) => `${text} ${status}`)).toEqual([
    "a active",
    "b active",
    "b done",
  ]);
});

test("a plan is drafted, guarded by its revision, and confirmed", async () => {
  const { mock, state, stream } = await project();
  await call(mock, "plan-enter");
  expect(await stream.next("plan.mode")).toEqual({ mode: "plan", isPlanMode: true });
  expect((await call(mock, "plan-update", { markdown: "# A" })).result.details).toMatchObject({
    revision: 1,
    status: "draft",
  });
  await call(mock, "plan-update", { markdown: "# B", expectedRevision: 0 });
  expect(textOf(await call(mock, "plan-review"))).toBe("# A");
  expect((await call(mock, "plan-confirm")).result.details.approved).toBe(true);
  expect(await state("plan")).toEqual({
    mode: "act",
    isPlanMode: false,
    hasPlan: true,
    text: "# A",
    handoffStatus: "ready",
  });
  expect(await stream.next("plan.mode", 3)).toEqual({ mode: "default", isPlanMode: false });
});

test("a teammate starts, takes a message, progresses and completes", async () => {
  const { mock, state, stream } = await project();
  await call(mock, "teammate", { tasks: [{ prompt: "look", name: "scout" }], background: true });
  await call(mock, "teammate-send", { to: "scout", message: "hurry" });
  expect(await state("teammates")).toMatchObject([{ name: "scout", status: "running", inboxSize: 1 }]);
  expect(textOf(await call(mock, "teammate-list"))).toBe("scout (running)");
  await mock.advance(5000);
  const { correlationId } = await stream.next("teammate.started");
  expect(await stream.next("teammate.complete")).toMatchObject({
    correlationId,
    agent: "general",
    exitCode: 0,
    durationMs: 1200,
  });
  expect(stream.named("teammate.progress")).toHaveLength(3);
  expect(await state("teammates")).toEqual([]);
});

test("a call waits for its teammates, and a cancel stops them", async () => {
  const { mock, state, stream } = await project();
  const finishing = call(mock, "teammate", { tasks: [{ prompt: "look" }] });
  await stream.next("teammate.started");
  await mock.advance(1200);
  expect(textOf(await finishing)).toBe("Done: look");

  const cancelled = call(mock, "teammate", { tasks: [{ prompt: "a" }, { prompt: "b" }] }, { invokeId: "pair" });
  await stream.next("teammate.started", 3);
  await send(mock, "/cancel", { invokeId: "pair" });
  expect((await cancelled).status).toBe(499);
  expect(await stream.next("teammate.complete", 3)).toMatchObject({ exitCode: 1 });
  expect(await state("teammates")).toEqual([]);
});

test("a run moves through its states", async () => {
  const { mock, state, stream } = await project();
  await call(mock, "run-control", { argv: ["run", "test"] });
  expect((await state("workflow")).chain).toEqual({ completed: 0, running: 0, pending: 1, total: 1 });
  await mock.advance(5000);
  await stream.next("run.transition", 3);
  expect(stream.named("run.transition").map(({ from, to }) => [from, to])).toEqual([
    [null, "pending"],
    ["pending", "running"],
    ["running", "completed"],
  ]);
  expect(textOf(await call(mock, "run-control", { argv: ["status"] }))).toMatch(/run test \(completed\)$/);
});

test("a question waits for its answer, and a cancel withdraws it", async () => {
  const { mock } = await project();
  const questions = [{ question: "Which?", options: [{ label: "a" }, { label: "b" }], multiSelect: true }];
  const answered = call(mock, "ask-user-question", { questions });
  const { id, questions: asked } = await mock.nextQuestion();
  expect(asked).toEqual(questions);
  expect(() => mock.answer(id, [])).toThrow("one item for each question");
  await send(mock.control, `/api/questions/${id}`, { answers: [["a", "b"]] });
  expect((await answered).result.details).toEqual({ answers: [{ question: "Which?", answer: ["a", "b"] }] });

  const cancelled = call(mock, "ask-user-question", { questions }, { invokeId: "q" });
  await mock.nextQuestion();
  await send(mock, "/cancel", { invokeId: "q" });
  expect([(await cancelled).status, mock.status().questions]).toEqual([499, []]);
});

test("its tools still work when the state has been set to nonsense", async () => {
  const { mock } = await project();
  mock.setState({ todos: "x", goal: 7, plan: null, workflow: [], teammates: [null] });
  const replies = await Promise.all([
    call(mock, "todo", { action: "create", subject: "a" }),
    call(mock, "goal", { action: "get" }),
    call(mock, "plan-enter"),
    call(mock, "run-control", { argv: ["x"] }),
    call(mock, "teammate-list"),
  ]);
  expect(replies.map(({ status }) => status)).toEqual([200, 200, 200, 200, 200]);
});
