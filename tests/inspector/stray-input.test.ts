import { describe, expect, it } from "vitest";
import { noBrowser } from "../support/browser.ts";
import {
  button,
  callTool,
  field,
  GUARDED,
  goTo,
  newestCall,
  shows,
  startAgain,
  useInspector,
  WAIT,
} from "./support.ts";

describe.skipIf(noBrowser)("the inspector acts on what was meant", () => {
  const open = useInspector();

  async function withTwoApprovals() {
    const opened = await open({ scenario: GUARDED });
    const approvals = opened.page.getByRole("article", { name: "Approval" });
    for (const [index, text] of ["one", "two"].entries()) {
      opened.client.invoke("announce", { text }).catch(() => {});
      await approvals.nth(index).waitFor();
    }
    return { ...opened, approvals };
  }

  it("decides one approval on a double click, however slow", async () => {
    const { mock, page, approvals } = await withTwoApprovals();
    await button(approvals.first(), "Allow").click();
    await expect.poll(() => approvals.count(), WAIT).toBe(1);
    await button(approvals, "Allow").click({ trial: true });
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await button(approvals, "Deny").click();
    await mock.waitFor({ path: "/tools/announce", status: 403 }, WAIT.timeout);
    expect(mock.journal({ path: "/tools/announce" }).map(({ response }) => response.status)).toEqual([200, 403]);
  });

  it("takes no click on an approval that has just moved under the pointer", async () => {
    const { mock, page, approvals } = await withTwoApprovals();
    await button(approvals.first(), "Allow").hover();
    const devtools = await page.context().newCDPSession(page);
    await devtools.send("Animation.setPlaybackRate", { playbackRate: 0 });
    mock.decide(mock.status().approvals[0].id, { allow: true });
    await expect.poll(() => approvals.count(), WAIT).toBe(1);
    await page.mouse.down();
    await page.mouse.up();
    await devtools.send("Animation.setPlaybackRate", { playbackRate: 1 });
    await button(approvals, "Deny").click();
    await mock.waitFor({ path: "/tools/announce", status: 403 }, WAIT.timeout);
  });

  it("calls a tool once on a double click, and once while Enter is held", async () => {
    const { page } = await open({ view: "tools" });
    const calls = page.getByRole("article", { name: "Call of" });
    await page.getByRole("option", { name: "conformance-echo" }).click();
    await field(page, "text").fill("once");
    await button(page, "Call").dblclick();
    expect(await calls.count()).toBe(1);
    await field(page, "text").focus();
    for (let repeats = 0; repeats < 3; repeats++) await page.keyboard.down("Enter");
    expect(await calls.count()).toBe(2);
  });

  it("saves no edit over a newer change without asking", async () => {
    const { mock, page, client } = await open({ view: "state" });
    const todos = page.getByRole("region", { name: "todos" });
    async function editBehind(subject) {
      await button(todos, "Edit").click();
      await field(todos, "todos as JSON").fill("[]");
      await client.invoke("todo", { action: "create", subject });
      await button(todos, "Save").click();
      await shows(todos.getByRole("alert"), "has changed since");
      expect(mock.state().todos.at(-1).subject).toBe(subject);
    }
    await editBehind("Newer");
    await button(todos, "Discard my edit and load it").click();
    expect(await field(todos, "todos as JSON").inputValue()).toContain("Newer");
    await button(todos, "Save").click();
    await button(todos, "Edit").waitFor();
    // The view does not even hear of this one.
    await mock.setFaults({ silentStreams: true });
    await editBehind("Newest");
    await button(todos, "Overwrite it").click();
    await expect.poll(() => mock.state().todos, WAIT).toEqual([]);
  });

  it("sends no optional field of the last call with the next", async () => {
    const { mock, page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await field(page, "action").selectOption("create");
    await callTool(page, "todo", { subject: "Buy milk" });
    await shows(newestCall(page), "Created");
    await field(page, "action").selectOption("update");
    await field(page, "status").selectOption("completed");
    await callTool(page, "todo", { id: "1" });
    await shows(newestCall(page), "Updated");
    const sent = mock.journal({ path: "/tools/todo" })[1].request.body.args;
    expect(sent).toEqual({ action: "update", id: "1", status: "completed" });

    await button(page, "Reuse").last().click();
    expect(await field(page, "subject").inputValue()).toBe("Buy milk");
  });

  it.each(["Deny", "Cancel"])("sends no field of a call with the next after %s", async (ending) => {
    const permissions = [{ tool: "todo", when: { action: "create" }, action: "ask" }];
    const { mock, page } = await open({ view: "tools", scenario: { extends: "default", permissions } });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await field(page, "action").selectOption("create");
    await callTool(page, "todo", { subject: "Buy milk" });
    await mock.nextApproval(WAIT.timeout);
    await button(page, ending).click();
    await button(page, "Reuse").waitFor();
    await field(page, "action").selectOption("update");
    await callTool(page, "todo", { id: "1" });
    await shows(newestCall(page), "Updated");
    expect(mock.calls()[1].args).toEqual({ action: "update", id: "1" });
  });

  it("repeats the whole call on a second Enter, and says so", async () => {
    const { mock, page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await field(page, "action").selectOption("create");
    await field(page, "subject").fill("Tea");
    for (const calls of [1, 2]) {
      await page.keyboard.press("Enter");
      await expect.poll(() => button(page, "Reuse").count(), WAIT).toBe(calls);
    }
    expect(mock.calls().map(({ args }) => args)).toEqual(Array(2).fill({ action: "create", subject: "Tea" }));
    await button(page, "Repeat").waitFor();
  });

  it("repeats the call as it was sent, also after the tool's schema has changed", async () => {
    const taking = (note) => ({
      tools: { jot: { parameters: { type: "object", properties: { note } }, text: "Jotted" } },
    });
    const { mock, page } = await open({ view: "tools", scenario: taking({ type: "string" }) });
    await callTool(page, "jot", { note: "Not JSON" });
    await shows(newestCall(page), "Jotted");
    await mock.use(taking({ type: ["string", "null"], description: "Text or null" }));
    await button(page, "Refresh").click();
    await shows(page.getByRole("form"), "Text or null");
    await button(page, "Repeat").click();
    await expect.poll(() => mock.calls().map(({ args }) => args), WAIT).toEqual(Array(2).fill({ note: "Not JSON" }));
  });

  it("removes the route error whose button was pressed, among others like it", async () => {
    const [once, always, other] = [{ route: "GET /state", times: 1 }, { route: "GET /state" }, { route: "/tools" }];
    const { mock, page } = await open({
      view: "faults",
      scenario: { faults: { errors: [once, always, other, once] } },
    });
    const buttons = button(page, "Remove GET /state");
    for (const left of [
      [once, other, once],
      [once, other],
    ]) {
      await buttons.nth(1).click();
      await expect.poll(() => buttons.count(), WAIT).toBe(left.length - 1);
      expect(mock.status().faults.errors).toEqual(left);
    }
  });

  it("ticks the option that was clicked, beside another with its label", async () => {
    const { page, client } = await open();
    const options = ["here", "there"].map((description) => ({ label: "Same", description }));
    client.invoke("ask-user-question", { questions: [{ question: "Which?", options }] }).catch(() => {});
    await field(page, "Same here").click();
    await field(page, "Your own answer").focus();
    expect(await field(page, "Same here").isChecked()).toBe(true);
  });

  it.each([3, 400])("holds %i rows still under the pointer, and goes on when it leaves", async (rows) => {
    const { mock, page } = await open({ scenario: {} });
    const push = (name, count) => Array.from({ length: count }, (_, n) => mock.pushEvent(`${name}.${n}`));
    push("old", rows);
    const aimedAt = page.getByRole("option", { name: `old.${rows - 2} ` });
    await aimedAt.hover();
    const { y } = await aimedAt.boundingBox();
    await page.mouse.down();
    push("new", 200);
    await button(page, "↑ 200 newer").waitFor();
    await page.mouse.up();
    expect(await aimedAt.boundingBox()).toMatchObject({ y });
    await shows(page.getByRole("region", { name: "Detail" }), `old.${rows - 2}`);

    await field(page, "Filter").hover();
    const topRow = () =>
      page.evaluate(([x, y]) => document.elementFromPoint(x, y).closest("button")?.textContent, [300, 70]);
    await expect.poll(topRow, WAIT).toContain("new.199");
  });

  it("leaves the user's faults alone under flaky-network", async () => {
    const { mock, page } = await open({ view: "faults", scenario: "flaky-network", clock: "manual" });
    await field(page, "No session").check();
    await field(page, "CRLF").uncheck();
    await expect.poll(() => mock.status().faults.crlf, WAIT).toBeUndefined();
    await mock.advance(7000);
    await button(page, "Remove GET /state*").waitFor();
    expect([await field(page, "No session").isChecked(), await field(page, "CRLF").isChecked()]).toEqual([true, false]);
    await button(page, "Turn all off").click();
    await expect.poll(() => mock.status().faults, WAIT).toEqual({});
    await mock.advance(7000);
    expect(mock.status().faults).toEqual({});
  });

  it("keeps the open entry when a new start of the mock gives its id to another", async () => {
    const { mock, page } = await open({ scenario: {}, before: (client) => client.health() });
    await page.getByRole("option", { name: "/health" }).click();
    const next = await startAgain(mock, { scenario: {} });
    next.pushEvent("second.life");
    await page.getByRole("option", { name: "second.life", selected: false }).waitFor();
    await goTo(page, "Faults");
    await goTo(page, "Traffic");
    await shows(page.getByRole("region", { name: "Detail" }), "GET /health");
    await shows(page.getByRole("region", { name: "Detail" }), "no longer in the journal");
  });
});
