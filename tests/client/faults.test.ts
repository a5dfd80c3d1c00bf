import { describe, expect, it } from "vitest";
import { DISRUPTIONS, FAULT_KINDS } from "../../specs/control.ts";
import { applyEvents } from "../../specs/conversation/index.ts";
import { scratchFolder } from "../support/cli.ts";
import { eventually, follow, mockAndClient } from "./support.ts";

/** A setting for each fault under which the client must go on as if nothing were wrong. */
const SURVIVED = [
  {},
  { latencyMs: 30 },
  { errors: [{ route: "GET *", times: 6 }] },
  { errors: [{ route: "GET /health" }] },
  { dropStreamsAfter: 1 },
  { dropStreamsAfter: 3 },
  { dropMidEvent: true },
  { dropStreamsAfter: 4, dropMidEvent: true, splitCharacters: true, crlf: true, multilineData: true },
  { splitCharacters: true },
  { crlf: true },
  { multilineData: true },
  { duplicateTurns: true },
  { lateTurns: true },
];
const TESTED_APART = ["silentStreams", "noSession", "staleDiscovery"];

const REPLY = [
  { reasoning: "Überlegen …" },
  { tool: { name: "read", output: "大", durationMs: 5 } },
  { text: "Fertig 🎉" },
];
const scenario = { conversation: { tokenMs: 1, replies: [{ steps: REPLY }] } };

/** Each has a name of its own, so that pi merges none. */
function pushNotes(mock, from, count) {
  return Array.from({ length: count }, (_, index) => {
    const note = { text: `naïve 你好 🎉 ${from + index}` };
    mock.pushEvent(`note.${from + index}`, note);
    return note;
  });
}

it("covers every fault that the mock has", () => {
  const covered = new Set([...SURVIVED.flatMap(Object.keys), ...TESTED_APART]);
  expect([...covered].sort()).toEqual(Object.keys(FAULT_KINDS).sort());
  expect(Object.keys(DISRUPTIONS)).toEqual(["drop-streams", "cut-streams", "evict-events", "drop-calls", "restart"]);
});

describe.each([undefined, "pi"])("against the mock like %s", (like) => {
  describe.each(SURVIVED.map((faults) => [JSON.stringify(faults), faults]))("under %s", (_, faults) => {
    const start = () => mockAndClient({ like, scenario: { ...scenario, faults } });

    it("delivers each event once, in order", async () => {
      const { mock, client } = await start();
      const notes = pushNotes(mock, 0, 6);
      const seen = follow(client.followEvents);
      await seen.opened();
      notes.push(...pushNotes(mock, 6, 6));
      await eventually(() => expect(seen.notes()).toEqual(notes));
      notes.push(...pushNotes(mock, 12, 1));
      await eventually(() => expect(seen.notes()).toEqual(notes));
      expect(seen.gaps).toEqual([]);
    });

    it("keeps the state current", async () => {
      const { mock, client } = await start();
      const seen = follow(client.followState);
      await seen.opened();
      for (const text of ["eins", "zwölf", "三"]) mock.setState({ goal: { text } });
      await eventually(() => expect(seen.latest.goal).toEqual({ text: "三" }));
    });

    it("follows a conversation, and never takes a tool card back", async () => {
      const { mock, client } = await start();
      const seen = follow(client.followConversation);
      await seen.opened();
      await client.sendMessage("Los");
      await mock.waitFor({ name: "result" }, 30_000);
      const view = applyEvents(mock.journal({ kind: "event" }).map(({ body }) => body));
      await eventually(() => expect(seen.latest).toEqual({ view, previews: [] }));
      const cards = seen.history.flatMap(({ view }) =>
        view.turns.flatMap(({ parts }) => parts.flatMap(({ call }) => call ?? [])),
      );
      const ranks = cards.map(({ state }) => ["pending", "running", "success"].indexOf(state));
      expect(ranks).toEqual(ranks.toSorted());
      expect(ranks.at(-1)).toBe(2);
    });
  });

  it.each(["drop-streams", "cut-streams"])("resumes after %s, and asks for the state again", async (disruption) => {
    const { mock, client } = await mockAndClient({ like, scenario });
    const notes = pushNotes(mock, 0, 3);
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.notes()).toEqual(notes));
    const staleBefore = seen.stale;
    await mock.disrupt(disruption);
    notes.push(...pushNotes(mock, 3, 3));
    await eventually(() => expect(seen.notes()).toEqual(notes));
    // The event that was cut in half has an id too, and arrives whole.
    expect(seen.events.map(({ id }) => id).join("")).toBe(disruption === "cut-streams" ? "1234567" : "123456");
    expect(seen.gaps).toEqual([]);
    expect(seen.stale).toBeGreaterThan(staleBefore);
  });

  it("does not send a call again after drop-calls", async () => {
    const { mock, client } = await mockAndClient({ like, scenario: { tools: { slow: { hold: "here" } } } });
    const lost = expect(client.invoke("slow")).rejects.toMatchObject({ code: "unreachable" });
    await mock.reached("here", 30_000);
    await mock.disrupt("drop-calls");
    await lost;
    await client.health();
    expect(mock.calls()).toHaveLength(1);
  });

  it("reports an evicted cursor, and delivers all that is left", async () => {
    const { mock, client } = await mockAndClient({ like, scenario });
    const notes = pushNotes(mock, 0, 2);
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.notes()).toEqual(notes));
    await mock.disrupt("evict-events");
    await eventually(() => expect(seen.events).toHaveLength(2 + 256));
    expect(seen.gaps).toEqual(["evicted"]);
  });

  it("notices a silent stream, and catches up", async () => {
    const { mock, client } = await mockAndClient({ like, scenario, heartbeatMs: 50 }, { heartbeatMs: 50 });
    const notes = pushNotes(mock, 0, 2);
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.notes()).toEqual(notes));
    await mock.setFaults({ silentStreams: true });
    notes.push(...pushNotes(mock, 2, 2));
    await eventually(() => expect(seen.statuses).toContain("timeout"));
    await mock.setFaults({});
    await eventually(() => expect(seen.notes()).toEqual(notes));
    expect(seen.gaps).toEqual([]);
  });

  it("says that there is no session, and has the state once there is one", async () => {
    const { mock, client } = await mockAndClient({ like, scenario: { faults: { noSession: true } } });
    await expect(client.state()).rejects.toMatchObject({ status: 503, code: "no_context" });
    const seen = follow(client.followState);
    await eventually(() => expect(seen.statuses).toContain("no_context"));
    await mock.setFaults({});
    await eventually(() => expect(seen.latest).toEqual(mock.state()));
  });

  it("names a stale discovery file, and connects once it is replaced", async () => {
    // The stale file names a port that is not this test's, so nothing is sent there.
    const ownPortOnly = (url, init) =>
      url.startsWith(`${mock.origin}/`) ? fetch(url, init) : Promise.reject(new TypeError());
    const options = { like, cwd: scratchFolder(), scenario: { faults: { staleDiscovery: true } } };
    const { mock, client } = await mockAndClient(options, { fetch: ownPortOnly });
    await expect(client.health()).rejects.toThrow("gui.json may be stale");
    const seen = follow(client.followEvents);
    await eventually(() => expect(seen.statuses).toContain("unreachable"));
    const notes = pushNotes(mock, 0, 2);
    await mock.setFaults({});
    await eventually(() => expect(seen.notes()).toEqual(notes));
  });

  describe.each([
    ["a new port and token, through the discovery file", () => ({ cwd: scratchFolder() }), {}],
    ["the same address", () => ({}), { keepAddress: true }],
  ])("follows a restart with %s", (_, where, how) => {
    it.each([1, 9])("when the new log holds %i events and the old one 4", async (count) => {
      const { mock, client } = await mockAndClient({ like, scenario, ...where() });
      const notes = pushNotes(mock, 0, 4);
      const seen = follow(client.followEvents);
      await eventually(() => expect(seen.notes()).toEqual(notes));
      await mock.restart(how);
      notes.push(...pushNotes(mock, 4, count));
      await eventually(() => expect(seen.notes()).toEqual(notes));
      expect(seen.gaps).toEqual(["restarted"]);
      expect((await client.health()).sessionId).toBe(mock.sessionId);
    });

    it("and starts the conversation anew", async () => {
      const { mock, client } = await mockAndClient({ like, scenario, ...where() });
      const seen = follow(client.followConversation);
      await client.sendMessage("Before");
      await eventually(() => expect(seen.latest?.view.result).toBeDefined());
      await mock.restart(how);
      await eventually(() => expect(seen.latest.view.turns).toEqual([]));
      await client.sendMessage("After");
      await eventually(() => expect(seen.latest.view.result).toBeDefined());
      expect(seen.latest.view).toEqual(applyEvents(await client.conversation()));
    });
  });
});

const card = (state) => {
  const parts = [{ type: "tool-call", call: { toolCallId: "c", name: "read", caller: "model", state, input: {} } }];
  return { kind: "turn", turn: { id: "t", role: "assistant", origin: { kind: "user-input" }, parts } };
};

it("follows a reset into the new conversation, and never takes one of its tool cards back", async () => {
  const history = [card("running"), card("success")];
  const { mock, client } = await mockAndClient({ scenario });
  const seen = follow(client.followConversation);
  await seen.opened();
  await client.sendMessage("Before");
  await eventually(() => expect(seen.latest.view.result).toBeDefined());
  await mock.reset();
  await eventually(() => expect(seen.latest.view.turns).toEqual([]));

  await client.sendMessage("Again");
  await eventually(() => expect(seen.latest.view.result).toBeDefined());
  // One event to a connection, so that a replay would show each old state by itself.
  await mock.useScenario({ conversation: { history }, faults: { dropStreamsAfter: 1 } });
  await eventually(() => expect(seen.latest.view).toEqual(applyEvents(history)));
  mock.emit({ kind: "result", result: { subtype: "success" } });
  await eventually(() => expect(seen.latest.view.result).toBeDefined());
  expect(seen.history.map(({ view }) => view)).not.toContainEqual(applyEvents([card("running")]));
});

it("takes no tool card back when a reset brings the same history again", async () => {
  const history = [card("running"), card("success")];
  const { mock, client } = await mockAndClient({ scenario: { conversation: { history } } });
  const seen = follow(client.followConversation);
  await seen.opened();
  await mock.useScenario({ conversation: { history }, faults: { dropStreamsAfter: 1 } });
  await seen.opened(4);
  expect(seen.history.map(({ view }) => view)).not.toContainEqual(applyEvents([card("running")]));
});

it("takes heartbeats for signs of life", async () => {
  const { mock, client } = await mockAndClient({ scenario, heartbeatMs: 20 }, { heartbeatMs: 500 });
  const seen = follow(client.followEvents);
  await seen.opened();
  await new Promise((resolve) => setTimeout(resolve, 2500));
  const notes = pushNotes(mock, 0, 1);
  await eventually(() => expect(seen.notes()).toEqual(notes));
  expect(seen.statuses).toEqual(["open"]);
});

it("takes the events that pi merges for no gap", async () => {
  const { mock, client } = await mockAndClient({ like: "pi", scenario });
  const seen = follow(client.followEvents);
  await seen.opened();
  for (const note of [1, 2, 3, 4]) mock.pushEvent("note", note);
  await eventually(() => expect(seen.notes()).toContain(4));
  await mock.disrupt("drop-streams");
  mock.pushEvent("note", 5);
  await eventually(() => expect(seen.notes().slice(-2)).toEqual([4, 5]));
  expect(seen.notes().length).toBeLessThan(5);
  expect(seen.gaps).toEqual([]);
});

it("shows a preview until its turn arrives", async () => {
  const { mock, client } = await mockAndClient({ scenario });
  const seen = follow(client.followConversation);
  await seen.opened();
  const preview = { messageId: "m", parentToolUseId: null, blocks: [{ index: 0, kind: "text", text: "Hal" }] };
  mock.emit({ kind: "preview", preview });
  await eventually(() => expect(seen.latest.previews).toEqual([preview]));
  const turn = { id: "t", role: "assistant", origin: { kind: "user-input" }, parts: [], meta: { apiMessageId: "m" } };
  mock.emit({ kind: "turn", turn });
  await eventually(() => expect(seen.latest).toEqual({ view: { turns: [turn], notices: [] }, previews: [] }));
});
