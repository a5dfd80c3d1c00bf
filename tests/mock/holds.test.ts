import { describe, expect, test } from "vitest";
import { BOTH_MOCKS, outcomeOf, watched } from "./both-mocks.ts";
import { eventually } from "./support.ts";

const deploy = {
  progress: ["build", { hold: "built" }, { hold: "no point", step: 2 }],
  hold: "done",
  text: "Deployed",
};
const steps = [
  { text: ["Half of ", { hold: "half" }, "the answer"] },
  { hold: "between" },
  { tool: { name: "bash", hold: "card", output: { hold: "only data" } } },
];
const scenario = { tools: { deploy }, conversation: { tokenMs: 0, replies: [{ steps }] } };

describe.for(BOTH_MOCKS)("%s", ([, start]) => {
  test("a call waits between its reports and before its ending", async () => {
    const { mock, client } = await start({ scenario });
    const reports = () => mock.journal({ name: "tool.progress" }).map(({ body }) => body.partial);
    const calling = outcomeOf(client.invoke("deploy"));
    await mock.reached("built");
    expect(reports()).toEqual(["build"]);
    mock.release("built");
    await mock.reached("done");
    expect([reports(), mock.calls()[0].ending]).toEqual([["build", deploy.progress[2]], undefined]);
    mock.release("done");
    expect(await calling).toBe("Deployed");
  });

  test("a reply waits in mid-text, also for a reader that comes late, between steps and on a card", async () => {
    const { mock, client } = await start({ scenario });
    await client.sendMessage("Go");
    await mock.reached("half");
    const snapshot = watched(client);
    const lastPart = () => snapshot().conversation.view.turns.at(-1).parts[0];
    await eventually(() =>
      expect(snapshot().conversation.previews).toMatchObject([{ blocks: [{ text: "Half of " }] }]),
    );
    mock.release("half");
    await mock.reached("between");
    await eventually(() => expect(lastPart().text).toBe("Half of the answer"));
    expect(snapshot().conversation.previews).toEqual([]);
    mock.release("between");
    await mock.reached("card");
    await eventually(() => expect(lastPart().call.state).toBe("running"));
    mock.release("card");
    await eventually(() => expect(lastPart().call.state).toBe("success"));
  });

  test("a release lets go all that wait, or else the next alone", async () => {
    const { mock, client } = await start({ scenario: { tools: { slow: { hold: "here", text: "ok" } } } });
    mock.release("here");
    expect(await outcomeOf(client.invoke("slow"))).toBe("ok");
    const both = Promise.all([client.invoke("slow"), client.invoke("slow")].map(outcomeOf));
    await eventually(() => expect(mock.status().holds).toHaveLength(2));
    mock.release("here");
    expect(await both).toEqual(["ok", "ok"]);

    mock.release("here");
    await mock.reset();
    outcomeOf(client.invoke("slow"));
    await mock.reached("here");
  });

  test.for([undefined, "pi"])("a hold ends with its call, or its scenario (like %s)", async (like) => {
    const { mock, client } = await start({ scenario, like });
    const calling = outcomeOf(client.invoke("deploy", {}, { invokeId: "mine" }));
    await mock.reached("built");
    await client.cancel("mine");
    expect([await calling, mock.status().holds]).toEqual(["cancelled", []]);
    await client.sendMessage("Go");
    await mock.reached("half");
    await mock.reset();
    expect(mock.status().holds).toEqual([]);
  });

  test("a handler and a placeholder can name a hold", async () => {
    const handler = (_, { hold }) => hold("mine").then(() => "ok");
    const { mock, client } = await start({ scenario: { tools: { own: { hold: "for {{args.env}}", handler } } } });
    const calling = outcomeOf(client.invoke("own", { env: "prod" }));
    for (const name of ["for prod", "mine"]) await mock.reached(name).then(() => mock.release(name));
    expect(await calling).toBe("ok");
  });

  test("a wrong name gets the names that exist", async () => {
    const { mock } = await start({ scenario, clock: "manual" });
    const names = "The holds are built, done, half, between, card.";
    await expect(mock.reached("hlaf", 1)).rejects.toThrow(`hlaf within 1 ms. ${names} The clock is manual`);
    expect(() => mock.release("hlaf")).toThrow(names);
  });
});
