import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toDraft, toValue } from "../../mock-server/inspector/tools/draft.ts";
import { shapeOf } from "../../mock-server/inspector/tools/shape.ts";
import { noBrowser } from "../support/browser.ts";
import { button, callTool, field, goTo, newestCall, say, shows, useInspector, WAIT } from "./support.ts";

it("turns any arguments into a form and back, unchanged", () => {
  const inner = { a: { type: "string" }, b: { type: "number" }, c: { enum: ["", 1] } };
  const properties = { ...inner, d: { type: "array", items: inner.a }, e: { properties: inner }, f: {} };
  const shape = shapeOf({ properties });
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof(fc.constantFrom("", "x", "a\r\nb", 0, 1, null, true, [], [""], ["x", 1]), tie("object")),
    object: fc.dictionary(fc.constantFrom(..."abcdefg", "constructor"), tie("value"), { maxKeys: 2 }),
  }));
  fc.assert(
    fc.property(object, (args) => void expect(toValue(shape, toDraft(shape, args), "args")).toEqual(args)),
    { seed: 1, numRuns: 500 },
  );
});

describe.skipIf(noBrowser)("the inspector keeps what was typed", () => {
  const open = useInspector();

  it("from JSON to the form, also what the schema does not expect", async () => {
    const { mock, page } = await open({ view: "tools" });
    await page.getByRole("option", { name: "todo", exact: true }).click();
    await button(page, "Edit as JSON").click();
    await field(page, "Arguments as JSON").fill('{"action": "get", ');
    await button(page, "Back to the form").click();
    await shows(page.getByRole("alert"), "not valid JSON");
    await field(page, "Arguments as JSON").fill('{"action": "get", "subject": "Tea", "id": 7, "extra": [1]}');
    await button(page, "Back to the form").click();
    expect(await field(page, "subject").inputValue()).toBe("Tea");
    await callTool(page, "todo", { description: "Added" });
    await shows(newestCall(page), "invalid_args");
    const [{ request }] = mock.journal({ path: "/tools/todo" });
    expect(request.body.args).toEqual({ action: "get", subject: "Tea", id: 7, extra: [1], description: "Added" });
    // The call failed, so its arguments are there to be corrected.
    expect(await field(page, "description").inputValue()).toBe("Added");
  });

  it("in every view, across a change of view, a restart and a reload", async () => {
    const { mock, page } = await open();
    const views = {
      Traffic: { reach: () => button(page, "Push event").click(), texts: { Filter: "turn", Payload: "{half" } },
      Tools: {
        reach: () => page.getByRole("option", { name: "todo", exact: true }).click(),
        texts: { Filter: "to", subject: "Half a thought" },
      },
      State: {
        reach: () => button(page.getByRole("region", { name: "goal" }), "Edit").click(),
        texts: { "goal as JSON": "[1," },
      },
      Chat: { texts: { Message: "Dear agent" } },
      Faults: { texts: { Route: "POST /to" } },
    };
    for (const [view, { reach, texts }] of Object.entries(views)) {
      await goTo(page, view);
      await reach?.();
      for (const [label, text] of Object.entries(texts)) await field(page, label).fill(text);
    }
    for (const disturb of [() => mock.restart(), () => page.reload()]) {
      await disturb();
      for (const [view, { texts }] of Object.entries(views)) {
        await goTo(page, view);
        for (const [label, text] of Object.entries(texts)) expect(await field(page, label).inputValue()).toBe(text);
      }
    }
  });

  it("and the pause and the open entry, across a change of view", async () => {
    const { page } = await open({ before: (client) => client.health() });
    await page.getByRole("option", { name: "/health" }).click();
    await button(page, "Pause").click();
    await goTo(page, "Faults");
    await goTo(page, "Traffic");
    await button(page, "Resume").waitFor();
    await shows(page.getByRole("option", { selected: true }).last(), "/health");
  });

  it("when a message fails to send, also after more was typed and the view was left", async () => {
    const { page } = await open({ view: "chat" });
    const request = new Promise((resolve) => page.route("**/conversation/messages", resolve));
    await page.getByRole("log").waitFor();
    await say(page, "First");
    await field(page, "Message").fill("Second");
    await goTo(page, "Faults");
    await (await request).abort();
    await goTo(page, "Chat");
    await expect.poll(() => field(page, "Message").inputValue(), WAIT).toBe("First\nSecond");
  });
});
