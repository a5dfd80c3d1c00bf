// What a network or a restart does to a client, whatever it follows.
import { randomUUID } from "node:crypto";
import { ALLOWED } from "../../runner/allowances.ts";
import { NotRun } from "../../runner/outcomes.ts";
import type { Break } from "../sidecar/feed.ts";
import { htmlPage, type Reply, refusal } from "../sidecar/replies.ts";
import type { Session } from "./session.ts";
import { change, expectToFollowAfter, isFresh, staleness } from "./state.ts";

/** Long enough for most clients to try at least once. */
const DOWN_MS = 500;

export const BREAK_NAMES: Record<Break, string> = {
  end: "the stream ended",
  reset: "the connection was reset",
  drop: "the connection was closed",
};

export const SERVER_ERRORS = {
  "503": refusal("no_context"),
  "500": refusal("internal"),
  "502 with HTML": htmlPage(502),
} satisfies Record<string, Reply>;

export const UNKNOWN_ID_REPLAYS = { "with the log replayed": "all", "with nothing replayed": "none" } as const;

/** Waits for a try at the stream. A client that only has to keep the state fresh may poll instead. */
export async function awaitTry(s: Session, after: string, hasTried: () => unknown): Promise<void> {
  if (s.topic === "events") return s.until(hasTried, `The client did not open the stream again after ${after}.`);
  if (await s.within(ALLOWED.moment, hasTried)) return;
  change(s);
  await s.until(
    () => hasTried() || isFresh(s),
    () => staleness(s, `and did not open the stream again after ${after}`),
  );
}

/** Does what takes the stream away, and awaits a new one. */
export async function awaitNewStream(s: Session, after: string, takeAway: () => unknown): Promise<void> {
  const { events } = s.sidecar;
  const before = events.opened;
  await takeAway();
  await awaitTry(s, after, () => events.opened > before);
  if (s.topic === "state") await expectToFollowAfter(s, after);
}

/** Breaks the stream, does something while the client is away, and awaits its return. */
export function breakStream(s: Session, how: Break, meanwhile?: () => void): Promise<void> {
  return awaitNewStream(s, BREAK_NAMES[how], () => {
    s.sidecar.events.break(how);
    meanwhile?.();
  });
}

/** The same, but the client's first try gets an error. */
export function failNextTry(s: Session, reply: Reply, meanwhile?: () => unknown): Promise<void> {
  const { requests } = s.sidecar.intercept("stream", reply, 1);
  return awaitNewStream(s, "a try got a 5xx", async () => {
    s.sidecar.events.break("end");
    await meanwhile?.();
    await awaitTry(s, BREAK_NAMES.end, () => requests.length);
  });
}

export async function refuseConnections(s: Session, meanwhile?: () => unknown): Promise<void> {
  s.sidecar.stopListening();
  await meanwhile?.();
  await s.pause(DOWN_MS);
  await s.sidecar.listen().catch(() => {
    s.options.doubts?.raise();
    throw new NotRun("Another program took the sidecar's port while it was not listening.");
  });
}

export function restart(s: Session, how: "graceful" | "crash"): void {
  s.sidecar.restart(how);
  s.sidecar.publish();
}

async function moveToNewPort(s: Session): Promise<void> {
  await refuseConnections(s, () => Object.assign(s.sidecar, { port: 0, token: randomUUID() }));
  s.sidecar.publish();
}

/** The ways in which a sidecar comes back at another address, which only the discovery file tells. */
export const MOVES = {
  async "a new port"(s: Session) {
    s.sidecar.restart("graceful");
    s.sidecar.unpublish();
    await new Promise(setImmediate);
    await moveToNewPort(s);
  },
  async "a new port and a stale file"(s: Session) {
    s.sidecar.restart("crash");
    await moveToNewPort(s);
  },
  async "a new token on the same port"(s: Session) {
    s.sidecar.restart("graceful");
    s.sidecar.token = randomUUID();
    await s.pause(DOWN_MS);
    s.sidecar.publish();
  },
};
