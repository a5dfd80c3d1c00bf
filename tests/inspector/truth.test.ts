import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { drained, listen } from "../mock/support.ts";
import { noBrowser } from "../support/browser.ts";
import { scratchFolder } from "../support/cli.ts";
import { button, callTool, field, GUARDED, newestCall, say, shows, startAgain, useInspector, WAIT } from "./support.ts";

describe.skipIf(noBrowser)("the inspector shows what is so", () => {
  const open = useInspector();

  it("puts each notice at its own time, also when an earlier one is updated", async () => {
    const { mock, page } = await open({ view: "chat", scenario: {} });
    const at = (second) => new Date(second * 1000).toISOString();
    const notice = (id, state, second) =>
      mock.emit({ kind: "notice", notice: { id, kind: "session-state", state, at: at(second) } });
    notice("a", "idle", 0);
    notice("b", "requires-action", 1);
    const parts = [{ type: "text", text: "Turn" }];
    mock.emit({ kind: "turn", turn: { id: "t", role: "user", origin: { kind: "replay" }, parts, timestamp: at(2) } });
    notice("a", "running", 3);
    await expect
      .poll(() => page.getByRole("log").locator("> *").allInnerTexts(), WAIT)
      .toEqual(["Session state: requires-action", "Turn", "Session state: running"]);
  });

  it("leaves the showcase's first notices in place when it plays again", async () => {
    const { mock, page } = await open({ view: "chat", scenario: "showcase", clock: "manual" });
    const lines = () => page.getByRole("log").locator("> *").allTextContents();
    async function play(text, results) {
      await say(page, text);
      await shows(page.getByRole("log"), text);
      await mock.advance(600_000);
      await expect.poll(() => page.getByText("Session state: idle").count(), WAIT).toBe(results);
      return lines();
    }
    const first = await play("Once", 1);
    const second = await play("Twice", 2);
    expect(second.slice(second.indexOf("Once"), second.indexOf("Twice"))).toEqual(first.slice(first.indexOf("Once")));
  });

  it("marks a result with details.error, on its card and in the traffic", async () => {
    const { page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await field(page, "action").selectOption("get");
    await callTool(page, "todo", { id: "99" });
    await expect.poll(() => newestCall(page).getByRole("status").innerText(), WAIT).toBe("error");
    await page.getByRole("link", { name: "Traffic" }).click();
    await page.getByRole("option", { name: "Task not found" }).locator(".badge.warn").waitFor();
  });

  it("shows a call's end while another tool is picked", async () => {
    const { page } = await open({ view: "tools", scenario: GUARDED });
    await callTool(page, "announce");
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await button(page, "Allow").click();
    await shows(newestCall(page), "Announced");
  });

  it("keeps the last 30 calls", async () => {
    const { page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "conformance-echo" }).click();
    for (let call = 1; call <= 31; call++) {
      await field(page, "text").fill(`Call ${call}`);
      await page.keyboard.press("Enter");
      await shows(newestCall(page).locator(".prose"), `Call ${call}`);
    }
    expect(await page.getByRole("article", { name: "Call of" }).count()).toBe(30);
  });

  it("drops the errors of an outage when it ends", async () => {
    const { mock, page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "todo", exact: true }).waitFor();
    const next = await startAgain(mock, {}, async () => {
      await shows(page.getByRole("main"), "The mock is not answering");
      await button(page, "Refresh").click();
      await button(page, "Reset").click();
      await expect.poll(() => page.getByRole("alert").count(), WAIT).toBe(3);
    });
    await expect.poll(() => page.getByRole("alert").count(), WAIT).toBe(0);

    await page.getByRole("link", { name: "Chat" }).click();
    await next.setFaults({ noSession: true });
    await shows(page.getByRole("navigation"), "1 on");
    await say(page, "Anyone?");
    await shows(page.getByRole("alert"), "no_context");
    await next.setFaults({});
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  it("shows nothing as running or waiting once the mock has stopped", async () => {
    const { mock, page, client } = await open({ scenario: GUARDED });
    client.invoke("announce").catch(() => {});
    await button(page, "Allow").waitFor();
    await mock.close();
    await shows(page.getByRole("option", { name: "/tools/announce" }), "499");
    await button(page, "Allow").waitFor({ state: "detached" });
  });

  it("says that a restart failed, until one succeeds", async () => {
    const cwd = scratchFolder();
    const { page } = await open({ cwd });
    // A file where its folder was keeps the next sidecar from publishing its address.
    const folder = join(cwd, ".workflow");
    rmSync(folder, { recursive: true });
    writeFileSync(folder, "");
    await button(page, "Restart").click();
    await shows(page.getByRole("main"), "no sidecar is running");
    await shows(page.getByRole("complementary"), "Offline");
    rmSync(folder);
    await button(page, "Restart").click();
    await shows(page.getByRole("complementary"), "127.0.0.1");
    await expect.poll(() => page.getByRole("alert").count(), WAIT).toBe(0);
  });

  it("lists a route error only until it is used up, and does not arm it again", async () => {
    const { mock, page, client } = await open({ view: "faults" });
    const errors = page.getByRole("region", { name: "Route errors" });
    await field(page, "Route").fill("GET /tools?all");
    await button(page, "Add").click();
    await shows(errors.getByRole("alert"), "write GET /tools");
    await field(page, "Route").fill("GET /tools ");
    // Used up at once, as by a GUI that polls.
    await page.route(
      "**/api/faults/change",
      async (route) => {
        const response = await route.fetch();
        await expect(client.tools()).rejects.toMatchObject({ status: 500 });
        await route.fulfill({ response });
      },
      { times: 1 },
    );
    await button(page, "Add").click();
    await errors.getByRole("alert").waitFor({ state: "detached" });
    await field(page, "CRLF").check();
    await expect.poll(() => mock.status().faults, WAIT).toEqual({ crlf: true });
    await button(page, "Remove GET /tools").waitFor({ state: "detached" });
  });

  it("puts the number in force back in a box whose text was not taken", async () => {
    const { page } = await open({ view: "faults", scenario: { faults: { dropStreamsAfter: 7 } } });
    const box = page.getByRole("spinbutton", { name: "Drop streams" });
    for (const [text, key] of [
      ["-1", "Tab"],
      ["1.5", "Enter"],
      ["1e", "Tab"],
    ]) {
      await box.selectText();
      await page.keyboard.type(text);
      await box.press(key);
      await expect.poll(() => box.inputValue(), WAIT).toBe("7");
    }
    await shows(page.getByRole("alert"), "must be integer");
  });

  it("keeps a running stream through Clear and Reset, and marks it when it is dropped", async () => {
    const { mock, page } = await open({ scenario: {}, before: (client) => client.health() });
    await listen(mock);
    const rows = page.getByRole("listbox").getByRole("option");
    for (const name of ["Clear", "Reset"]) {
      mock.pushEvent("old");
      await rows.filter({ hasText: "old" }).waitFor();
      await button(page, name).click();
      await expect.poll(() => rows.filter({ hasText: /old|health/ }).count(), WAIT).toBe(0);
      await shows(rows.last(), "live");
    }
    await mock.disrupt("drop-streams");
    await shows(rows.last(), "dropped");
  });

  it("lists an open stream after 1,000 other requests and a reload", async () => {
    const { mock, page, client } = await open({ view: "faults", scenario: {} });
    await listen(mock);
    for (let sent = 0; sent < 1000; sent++) await client.health();
    await page.reload();
    await page.getByRole("link", { name: "Traffic" }).click();
    await field(page, "Filter").fill("/events");
    await shows(page.getByRole("listbox"), "live");
  });

  it("says that the traffic is paused, and how much of what is looked for waits", async () => {
    const { mock, page, client } = await open({ scenario: {} });
    await button(page, "Pause").click();
    mock.pushEvent("one");
    await client.health();
    await shows(page.getByRole("main"), "Paused. 2 newer entries");
    await button(page, "Events").click();
    await shows(page.getByRole("main"), "Paused. 1 newer entry");
    await button(page, "Resume").click();
    await page.getByText("Paused.").waitFor({ state: "detached" });
  });

  it("lists after a reset just the events that a new client is sent", async () => {
    const { mock, page } = await open();
    mock.pushEvent("old");
    await page.getByRole("option", { name: "EVENT old" }).waitFor();
    await button(page, "Reset").click();
    await page.getByRole("option", { name: "EVENT old" }).waitFor({ state: "detached" });
    const replayed = await drained(mock, await listen(mock));
    expect(replayed).not.toContain("old");
    await page.getByRole("option", { name: "sentinel" }).waitFor();
    const rows = await page.getByRole("listbox").getByRole("option", { name: /EVENT/ }).allInnerTexts();
    expect(rows.map((row) => /EVENT\s+(\S+)/.exec(row)[1]).reverse()).toEqual([...replayed, "sentinel"]);
  });

  it("shows the faults of the timeline, and turns them off with all others", async () => {
    const { mock, page } = await open({ view: "faults", scenario: "flaky-network", clock: "manual" });
    await button(page, "Turn all off").click();
    await expect.poll(() => mock.status().faults, WAIT).toEqual({});
    const stream = await listen(mock);
    await mock.advance(12_000);
    expect(mock.journal({ path: "/events" })).toMatchObject([{ state: "streaming" }]);
    await stream.next("teammate.progress", 12);

    const timeline = page.getByRole("region", { name: "The scenario's timeline" });
    await shows(timeline, "Every 12.0 s");
    await shows(timeline, "Drop streams");
    await timeline.getByRole("checkbox").check();
    await shows(page.getByRole("navigation"), "1 on");
    await expect.poll(() => mock.status().timeline.on, WAIT).toBe(true);
    await mock.advance(12_000);
    expect(await stream.ended).toBe("abruptly");
  });

  it("comes back to life after its stream was answered with 404", async () => {
    const faults = { errors: [{ route: "GET /events", code: "not_found" }] };
    const { mock, page } = await open({ view: "state", scenario: { faults } });
    await shows(page.getByRole("status"), "told to fail");
    await mock.setFaults({});
    await page.getByRole("region", { name: "goal" }).waitFor();
    await page.getByRole("status").waitFor({ state: "detached" });
  });

  it("finds each row by any text that it shows", async () => {
    const { page } = await open({
      scenario: { conversation: { history: [{ kind: "result", result: { subtype: "success" } }] } },
      async before(client) {
        await client.invoke("conformance-echo", { text: "a needle" });
        await client.get("/nowhere").catch(() => {});
      },
    });
    const rows = page.getByRole("listbox").getByRole("option");
    await rows.filter({ hasText: "/nowhere" }).waitFor();
    for (const row of await rows.allInnerTexts()) {
      await field(page, "Filter").fill(row.replaceAll("\n", " "));
      await expect.poll(() => rows.allInnerTexts(), WAIT).toEqual([row]);
    }
    await field(page, "Filter").fill("NEEDLE");
    await shows(rows, "/tools/conformance-echo");
  });

  it("reaches every todo, and the end of a long value", async () => {
    const todos = Array.from({ length: 350 }, (_, n) => ({ subject: `Task ${n + 1}` }));
    const { page } = await open({
      view: "state",
      scenario: { state: { todos, goal: `${"word ".repeat(20_000)}End` } },
    });
    await button(page, "Show more").click();
    await page.getByText("Task 200").waitFor();
    await button(page, "Show all").click();
    await page.getByText("Task 350").waitFor();
    await button(page, "Show 3 more characters").click();
    await shows(page.getByRole("region", { name: "goal" }), "word End");
  });
});
