import { describe, expect, it } from "vitest";
import { noBrowser } from "../support/browser.ts";
import { button, callTool, field, GUARDED, goTo, newestCall, say, shows, useInspector, WAIT } from "./support.ts";

describe.skipIf(noBrowser)("the inspector", () => {
  const open = useInspector();

  it("opens on earlier and live traffic, each entry one click away", async () => {
    const { mock, page } = await open({ before: (client) => client.invoke("conformance-echo", { text: "earlier" }) });
    const detail = page.getByRole("region", { name: "Detail" });
    await page.getByRole("option", { name: "POST /tools/conformance-echo" }).click();
    await shows(detail, '"text": "earlier"');
    await shows(detail, '"ok": true');
    mock.pushEvent("live.one", { n: 7 });
    await page.getByRole("option", { name: "live.one" }).click();
    await shows(detail, '"n": 7');
    expect(await page.locator("body").textContent()).not.toContain(mock.token);
  });

  it("filters, pauses and clears the traffic", async () => {
    const { mock, page } = await open({ scenario: {}, before: (client) => client.health() });
    const rows = page.getByRole("listbox").getByRole("option");
    const hasRows = (count) => expect.poll(() => rows.count(), WAIT).toBe(count);
    mock.pushEvent("one");
    await hasRows(2);
    await button(page, "Requests").click();
    await hasRows(1);
    await field(page, "Filter").fill("404");
    await shows(page.getByRole("main"), "Nothing matches");
    await field(page, "Filter").fill("");
    await button(page, "All").click();
    await button(page, "Pause").click();
    mock.pushEvent("two");
    await mock.setFaults({ crlf: true });
    await shows(page.getByRole("navigation"), "1 on");
    await hasRows(2);
    await button(page, "Resume").click();
    await hasRows(3);
    await button(page, "Clear").click();
    await shows(page.getByRole("main"), "No requests yet");
    await hasRows(0);
  });

  it("pushes an event, and refuses a payload that is not JSON", async () => {
    const { mock, page } = await open();
    await button(page, "Push event").click();
    await field(page, "Name").fill("my.event");
    await field(page, "Payload").fill("{oops");
    await button(page, "Push").click();
    await shows(page.getByRole("alert"), "The payload is not valid JSON");
    await field(page, "Payload").fill('{"n": 1}');
    await button(page, "Push").click();
    await page.getByRole("option", { name: "my.event" }).waitFor();
    expect(mock.journal({ name: "my.event" })).toMatchObject([{ body: { n: 1 } }]);
  });

  it("makes a form from a schema, and leaves out what is optional and blank", async () => {
    const object = (properties, required = []) => ({ type: "object", properties, required });
    const [text, size] = [{ type: "string" }, { anyOf: [{ const: "S" }, { const: 2 }] }];
    const parameters = object(
      {
        title: text,
        count: { type: "integer" },
        force: { type: "boolean" },
        size,
        free: {},
        rows: { type: "array", items: object({ cell: text }, ["cell"]) },
        unused: object({ inner: text }, ["inner"]),
        note: text,
      },
      ["title"],
    );
    const { mock, page } = await open({
      view: "tools",
      scenario: { tools: { order: { parameters, text: "Ordered" } } },
    });
    await page.getByRole("option", { name: "order", exact: true }).click();
    await field(page, "force").selectOption("false");
    await field(page, "size").selectOption("2");
    for (const [index, cell] of ["a", "b"].entries()) {
      await button(page, "Add to rows").click();
      await field(page, "cell").nth(index).fill(cell);
    }
    await button(page, "Remove rows[0]").click();
    await callTool(page, "order", { title: "Tea", count: "0", free: "[null]" });
    await shows(newestCall(page), "Ordered");
    const [{ request }] = mock.journal({ path: "/tools/order" });
    expect(request.body.args).toEqual({
      title: "Tea",
      count: 0,
      force: false,
      size: 2,
      free: [null],
      rows: [{ cell: "b" }],
    });

    await button(page, "Edit as JSON").click();
    await field(page, "Arguments as JSON").fill("{}");
    await button(page, "Call").click();
    await shows(newestCall(page), "400 · invalid_args");
  });

  it.each([undefined, "pi"])("shows a call's progress and cancels it, like %s", async (like) => {
    const { mock, page, client } = await open({ view: "tools", like });
    await callTool(page, "conformance-progress", { steps: "100000", intervalMs: "60", key: "k" });
    await expect.poll(() => newestCall(page).textContent(), WAIT).toMatch(/"step": ([2-9]|\d\d)/);
    await goTo(page, "Traffic");
    await goTo(page, "Tools");
    await button(page, "Cancel").click();
    await shows(newestCall(page), "cancelled");
    await mock.waitFor({ path: "/cancel", status: 200 });
    expect((await client.invoke("conformance-log", { key: "k" })).details.aborted).toBe(1);
  });

  it("allows and denies approvals, also with as many calls waiting as it lets run", async () => {
    const { page } = await open({ view: "tools", scenario: GUARDED });
    const approvals = page.getByRole("article", { name: "Approval for announce" });
    for (const text of ["one", "two", "three"]) await callTool(page, "announce", { text });
    await shows(page.getByRole("main"), "Wait for a running call");
    const calls = page.getByRole("article", { name: "Call of" });
    await button(approvals.filter({ hasText: "text: one" }), "Allow").click();
    await shows(calls.nth(2), "done");
    await field(approvals.filter({ hasText: "text: two" }), "Reason for a denial").fill("Not today");
    await button(approvals.filter({ hasText: "text: two" }), "Deny").click();
    await shows(calls.nth(1), "permission_denied Not today");
    await button(calls.nth(0), "Cancel").click();
    await expect.poll(() => approvals.count(), WAIT).toBe(0);
  });

  it("answers questions: one option, several, and in the person's own words", async () => {
    const { page, client } = await open();
    const options = ["red", "green", "blue"].map((label) => ({ label, description: "" }));
    const questions = [
      { question: "One?", options },
      { question: "Several?", options, multiSelect: true },
      { question: "Why?" },
    ];
    const call = client.invoke("ask-user-question", { questions });
    const group = (name) => page.getByRole("group", { name });
    await field(group("One?"), "green").check();
    await field(group("Several?"), "red").check();
    await field(group("Several?"), "blue").check();
    await field(group("Why?"), "Your own answer").fill("Because");
    const sent = page.waitForRequest(/\/api\/questions\//);
    await button(page, "Answer").click();
    expect((await sent).postDataJSON()).toEqual({ answers: ["green", ["red", "blue"], "Because"] });
    expect(JSON.stringify(await call)).toContain("Because");
  });

  it("shows the state as it changes, and edits it", async () => {
    const { mock, page, client } = await open({ view: "state" });
    await client.invoke("todo", { action: "create", subject: "From a tool" });
    await shows(page.getByRole("region", { name: "todos" }), "From a tool");
    const goal = page.getByRole("region", { name: "goal" });
    await button(goal, "Edit").click();
    await field(goal, "goal as JSON").fill("{");
    await button(goal, "Save").click();
    await shows(goal, "not valid JSON");
    await field(goal, "goal as JSON").fill('{"text":"Edited"}');
    await button(goal, "Save").click();
    await shows(goal, '"text": "Edited"');
    expect(mock.state().goal).toEqual({ text: "Edited" });
  });

  it("switches the scenario, and resets it", async () => {
    const { mock, page } = await open({ view: "chat" });
    await shows(page.getByRole("log"), "offline");
    await field(page, "Scenario").selectOption("empty");
    await shows(page.getByRole("log"), "Nothing said yet");
    expect(mock.status().scenario.name).toBe("empty");
    await say(page, "Remember me");
    await shows(page.getByRole("log"), "Remember me");
    await button(page, "Reset").click();
    await shows(page.getByRole("log"), "Nothing said yet");
  });

  it("turns faults on and off", async () => {
    const { mock, page, client } = await open({ view: "faults" });
    const inForce = (faults) => expect.poll(() => mock.status().faults, WAIT).toEqual(faults);
    await field(page, "CRLF").check();
    await field(page, "Latency").fill("5");
    await field(page, "Latency").press("Enter");
    await field(page, "Route").fill("GET /tools");
    await page.getByRole("combobox", { name: "Error" }).selectOption("rate_limited");
    await button(page, "Add").click();
    await inForce({ crlf: true, latencyMs: 5, errors: [{ route: "GET /tools", code: "rate_limited", times: 1 }] });
    await expect(client.tools()).rejects.toMatchObject({ status: 429 });
    await shows(page.getByRole("navigation"), "2 on");
    await field(page, "CRLF").uncheck();
    await inForce({ latencyMs: 5 });
    await button(page, "Turn all off").click();
    await inForce({});
    await button(page, "Trigger: Restart").click();
    await expect.poll(() => mock.status().restarts, WAIT).toBe(1);
  });

  it("chats: a preview grows word by word, and gives way to its turn", async () => {
    const conversation = { tokenMs: 100, replies: [{ steps: [{ text: "One two three four five six" }] }] };
    const { mock, page } = await open({ view: "chat", clock: "manual", scenario: { conversation } });
    const preview = page.locator("[aria-busy]");
    await shows(page.getByRole("log"), "Nothing said yet");
    await say(page, "Count");
    await shows(page.getByRole("article", { name: "user" }), "Count");
    await mock.advance(250);
    await shows(preview, "One two");
    expect(await preview.innerText()).not.toContain("six");
    await mock.advance(10_000);
    await shows(page.getByRole("article", { name: "assistant" }), "One two three four five six");
    expect(await preview.count()).toBe(0);
  });

  it("releases a hold, and drops a call once", async () => {
    const { mock, page } = await open({ view: "tools", scenario: { tools: { slow: { hold: "here" } } } });
    await callTool(page, "slow");
    await goTo(page, "Faults");
    await page.getByRole("article", { name: "Hold here" }).waitFor();
    await button(page, "Trigger: Drop calls").click();
    await goTo(page, "Tools");
    await shows(newestCall(page), "unreachable");
    await button(page, "Release").click();
    await expect.poll(() => mock.calls(), WAIT).toMatchObject([{ ending: "result" }]);
  });

  it("crashes and starts the sidecar, and delays or drops a route", async () => {
    const { mock, page } = await open({ view: "faults" });
    mock.setState({ goal: "kept" });
    await button(page, "Crash").click();
    await shows(page.getByRole("alert"), "The sidecar has crashed.");
    await button(page, "Start").click();
    await page.getByRole("alert").waitFor({ state: "detached" });
    expect([mock.status().restarts, mock.state().goal]).toEqual([1, "kept"]);

    const errors = page.getByRole("region", { name: "Route errors" });
    await errors.getByRole("combobox").selectOption("dropped connection");
    await field(page, "Route").press("Enter");
    await errors.getByRole("combobox").selectOption("delay only");
    await field(page, "Delay, ms").fill("250");
    await field(page, "Route").press("Enter");
    await shows(errors, "250 ms");
    const once = { route: "GET /state", times: 1 };
    expect(mock.status().faults.errors).toEqual([
      { ...once, drop: true },
      { ...once, delayMs: 250 },
    ]);
  });

  it("draws every part, tool state and notice of the showcase", async () => {
    const { mock, page } = await open({ view: "chat", clock: "manual", scenario: "showcase" });
    const log = page.getByRole("log");
    await say(page, "Show me");
    await shows(log, "Show me");
    await mock.advance(600_000);
    await shows(page.getByRole("main"), "$0.042");
    await shows(page.getByRole("region", { name: "Subagent Find the callers" }), "grep -rn cache src");
    await page.getByRole("region", { name: "Tool create_ticket" }).locator("summary").click();
    await shows(page.getByRole("region", { name: "Tool create_ticket" }), '"id": 7');
    const texts = [
      "piece by piece",
      "Reasoning redacted",
      "2 tests failed",
      "approval-denied",
      "notes.txt",
      "coverage",
    ];
    for (const text of texts) await shows(log, text);
    const notices = await page.getByRole("note").allInnerTexts();
    expect(notices.filter(Boolean)).toHaveLength(10);
    expect(notices).toContain("Retry 1 of 5 in 500 ms · overloaded");
    expect(await log.innerText()).not.toContain("A UI does not show this turn");
  });
});
