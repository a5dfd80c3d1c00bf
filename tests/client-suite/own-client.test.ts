// Our own client, on the clock that it is given. driver.test.ts has it as a process.
import { Agent, fetch } from "undici";
import { expect, test } from "vitest";
import { createClient, createStore } from "../../client/index.ts";
import { ABILITIES } from "../../harness/client/subjects/subject.ts";
import { checkClient } from "../../harness/index.ts";
import { SUBSYSTEMS } from "../../specs/protocol/constants.ts";
import { inMemory } from "../support/in-memory.ts";

/** The checks that did not pass, for a connection that `use` makes of a client. */
function notPassed(use, only) {
  return inMemory(async (world) => {
    function connect({ project, heartbeatMs, signal }) {
      const dispatcher = new Agent({
        connect({ hostname, port }, done) {
          const socket = world.transport.connect(hostname, Number(port));
          socket.once("error", done).once("connect", () => done(null, socket.off("error", done)));
        },
      });
      signal.addEventListener("abort", () => dispatcher.destroy());
      const options = { discovery: project, heartbeatMs, clock: world.clock };
      return use(createClient({ ...options, fetch: (url, init) => fetch(url, { ...init, dispatcher }) }), signal);
    }
    const { checks } = await checkClient(
      { can: ABILITIES, subsystems: SUBSYSTEMS, connect },
      { ...world, only, skip: ["*.{tab,markup}"], seed: 1 },
    );
    return checks.filter(({ status }) => status !== "pass").map(({ id, status }) => `${id} ${status}`);
  });
}

test("our client passes every check that needs no page and no process", async () => {
  const use = (client, signal) => ({
    followEvents: (onEvent) => client.followEvents({ onEvent, signal }),
    followState: (onState) => client.followState({ onState, signal }),
    followConversation: (onView) => client.followConversation({ onChange: ({ view }) => onView(view), signal }),
    call: (name, args, cancel) => client.invoke(name, args, { signal: cancel }),
  });
  expect(await notPassed(use)).toEqual(["token.proxy not-run"]);
});

test("our store passes the checks of state and conversation", async () => {
  function use(client, signal) {
    const store = createStore(client);
    const watch = (show) =>
      signal.addEventListener(
        "abort",
        store.subscribe(() => show(store.getSnapshot())),
      );
    return {
      followState: (onState) => watch(({ state }) => onState(state)),
      followConversation: (onView) => watch(({ conversation }) => onView(conversation?.view)),
    };
  }
  expect(await notPassed(use, ["sync.*", "transcript.*"])).toEqual([]);
});
