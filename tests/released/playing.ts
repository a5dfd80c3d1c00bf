import { importEntry } from "./surface.ts";

/** The calls that the recording saw, each of which the scenario answers too. */
const CALLS = [
  ["greet", { name: "Zoë" }],
  ["greet", { name: "nobody" }],
  ["next_ticket", {}],
  ["next_ticket", {}],
  ["deploy", {}],
  ["add_todo", {}],
];

export async function makeCalls({ origin, token }) {
  const replies = [];
  for (const [tool, args] of CALLS) {
    const reply = await fetch(`${origin}/tools/${tool}`, { method: "POST", body: JSON.stringify({ token, args }) });
    const { result, error, code } = await reply.json();
    replies.push({ tool, status: reply.status, content: result?.content, details: result?.details, error, code });
  }
  return replies;
}

/** What a GUI gets from the mock of a build, when that plays a file. */
export async function play(root, scenario) {
  const mock = await (await importEntry(root, "./mock")).startMock({ scenario });
  const read = async (path) => (await (await fetch(`${mock.origin}${path}?session=${mock.token}`)).json()).result;
  try {
    const tools = await read("/tools");
    const replies = await makeCalls(mock);
    await mock.waitFor({ name: "ticket.closed" }, 60_000);
    const events = mock.journal({ kind: "event" }).filter(({ name }) => name.startsWith("ticket."));
    const played = {
      tools,
      replies,
      events: events.map(({ name, payload }) => `${name} ${JSON.stringify(payload)}`).sort(),
      state: { ...(await read("/state")), sessionId: undefined },
      conversation: await read("/conversation"),
    };
    return JSON.parse(JSON.stringify(played));
  } finally {
    await mock.close();
  }
}
