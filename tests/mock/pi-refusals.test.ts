import { expect, test } from "vitest";
import { call, mockFor, textOf } from "./support.ts";

// The default project has a goal. Task 0 is completed, 1 in progress, 2 blocked by 1, and 3 pending.
const update = (id, fields) => ({ action: "update", id, ...fields });
const create = (fields) => ({ action: "create", subject: "New", ...fields });
const pair = [1, 0].map((other) => ({ subject: "New", blockedBy: [other] }));

test.for([
  ["todo", update("0", { status: "pending" }), "cannot be reopened"],
  ["todo", update("3", { status: "in_progress" }), "already has task #1"],
  ["todo", create({ status: "in_progress" }), "already has task #1"],
  ["todo", { action: "next" }, "already has task #1"],
  ["todo", update("2", { status: "in_progress", assignee: "scout" }), "is blocked"],
  ["todo", create({ blockedBy: ["99"] }), "does not exist: 99"],
  ["todo", update("3", { blockedBy: ["99"] }), "does not exist: 99"],
  ["todo", update("3", { blockedBy: ["3"] }), "wait for itself"],
  ["todo", update("1", { blockedBy: ["2"] }), "wait for itself"],
  ["todo", { action: "create", tasks: pair }, "wait for itself"],
  ["plan-exit", {}, "E_PLAN_MODE_REQUIRED"],
])("like pi alone, %s refuses %j and changes nothing", async ([tool, args, error]) => {
  const [usual, likePi] = [await mockFor(), await mockFor({ like: "pi" })];
  const before = likePi.state();
  likePi.clearJournal();
  expect(await call(likePi, tool, args)).toMatchObject({
    status: 200,
    result: { details: { error: expect.stringContaining(error) } },
  });
  expect([likePi.state(), likePi.journal({ kind: "event" }).length]).toEqual([before, 1]);
  expect((await call(usual, tool, args)).result.details).not.toHaveProperty("error");
});

test("like pi, todo takes what stands beside each refusal", async () => {
  const mock = await mockFor({ like: "pi" });
  for (const args of [
    update("0", { summary: "Done" }),
    update("1", { subject: "Renamed", status: "in_progress" }),
    update("3", { status: "in_progress", assignee: "scout" }),
    create({ blockedBy: ["0", "2"] }),
    update("1", { status: "completed" }),
    update("2", { status: "in_progress" }),
    update("2", { status: "pending" }),
    update("4", { blockedBy: [] }),
    update("4", { status: "in_progress" }),
  ]) {
    expect((await call(mock, "todo", args)).result.details, JSON.stringify(args)).not.toHaveProperty("error");
  }
});

test("like pi, ids never begin again, and a task can be deleted twice", async () => {
  const mock = await mockFor({ like: "pi" });
  const todo = async (args) => textOf(await call(mock, "todo", args));
  const remove = (id) => todo({ action: "delete", id });
  expect([await remove("3"), await remove("3"), await remove("9")]).toEqual([
    "Deleted #3",
    "Deleted #3",
    "Error: Task not found: 9",
  ]);
  expect(await todo(create())).toContain("#4");
  await todo({ action: "clear" });
  expect(await todo(create())).toContain("#5");
});

test.for(["active", "paused"])("like pi, a goal that is %s keeps another from being created", async (status) => {
  const mock = await mockFor({ like: "pi" });
  const goal = { ...mock.state().goal, status };
  mock.setState({ goal });
  const reply = await call(mock, "goal", { action: "create", objective: "Another" });
  expect([textOf(reply), reply.result.details, mock.state().goal]).toEqual([
    expect.stringContaining("exists"),
    {},
    goal,
  ]);
  await call(mock, "goal", { action: "complete" });
  expect(textOf(await call(mock, "goal", { action: "create", objective: "Another" }))).toContain("Goal started");
});

test("a wrong expectedRevision is an error in the details", async () => {
  const mock = await mockFor({ like: "pi" });
  await call(mock, "plan-enter");
  const { details } = (await call(mock, "plan-update", { markdown: "# A", expectedRevision: 3 })).result;
  expect([details.error, mock.state().plan.text]).toEqual([expect.stringContaining("revision 0"), ""]);
});
