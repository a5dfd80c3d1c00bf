import { ALLOWED } from "../../runner/allowances.ts";
import { Violation } from "../../runner/outcomes.ts";
import type { Break } from "../sidecar/feed.ts";
import type { Form, SseEvent } from "../sidecar/forms.ts";
import {
  halfOf,
  htmlPage,
  inPieces,
  RESET,
  type Reply,
  refusal,
  success,
  type WholeReply,
} from "../sidecar/replies.ts";
import { EMPTY, newTodo, type State, type Writer } from "../sidecar/state.ts";
import { BREAK_NAMES, MOVES, refuseConnections, restart, SERVER_ERRORS, UNKNOWN_ID_REPLAYS } from "../steps/breaks.ts";
import { invoked, notice, progress } from "../steps/payloads.ts";
import type { Session } from "../steps/session.ts";
import {
  awaitRead,
  change,
  changeAndEvict,
  changeAndExpect,
  expectFresh,
  expectToFollowAfter,
  followState,
  isFresh,
  nextState,
  reactionWindow,
  staleness,
  whileAway,
} from "../steps/state.ts";
import { AWKWARD_TEXTS, AWKWARD_VALUES, textOf } from "../steps/values.ts";
import { type Case, type Check, COMING_BACK, casesFor, fromStart, RARE_HEARTBEAT_MS, type Story } from "./check.ts";

const BURST = 100;
const MOST_READS = 30;
const FAILED_READS: Record<string, Reply> = {
  "an error envelope": refusal("internal"),
  "a page of HTML": htmlPage(502),
  "a reset": RESET,
  "half a reply": halfOf(success({})),
};

const announcedBy =
  (how: string, events: (s: Session) => SseEvent[]): Story =>
  async (s) => {
    await s.settle();
    s.sidecar.setState(nextState(s));
    s.sidecar.events.push(...events(s));
    await expectFresh(s, `after ${how}`);
  };

const inForm = (form: Form, reliesOn: string): Case => ({
  reliesOn: [reliesOn],
  story: announcedBy(`a state.changed with ${form}`, (s) =>
    [notice(s), progress(s)].map((event) => ({ ...event, form })),
  ),
});

const awayAfter = (how: Break, reliesOn: string): Case => ({
  reliesOn: [reliesOn],
  async story(s) {
    await whileAway(s, how, () => change(s));
    await expectFresh(s, `after ${BREAK_NAMES[how]}`);
  },
});

/** Each read that fails gives the client time for its next. */
async function failReads(s: Session, reply: Reply, times: number, cause: () => void): Promise<void> {
  const { requests, stop } = s.sidecar.intercept("read", reply, times);
  cause();
  await awaitRead(s, requests);
  for (let failed = 0; failed < requests.length; ) {
    failed = requests.length;
    await s.until(
      () => requests.length > failed || isFresh(s),
      () => staleness(s, "after a failed read"),
    );
  }
  stop();
}

/** Holds the reads that `cause` brings about, changes the state, and then lets them go in their order. */
async function changeDuringRead(s: Session, cause: () => void): Promise<void> {
  const held = s.sidecar.intercept("read");
  cause();
  await awaitRead(s, held.requests);
  await s.within(reactionWindow(s), () => s.sidecar.events.opened);
  await s.settle();
  const [older, earlyReads] = [s.sidecar.state, held.requests.splice(0)];
  change(s);
  await s.within(reactionWindow(s), () => held.requests.length);
  for (const read of earlyReads) read.answer();
  await s.within(reactionWindow(s), () => isFresh(s, older));
  held.release();
  await expectFresh(s, "after a change during a read");
}

async function expectFewReads(s: Session, afterBurst?: () => void): Promise<void> {
  const slowly = (reply: Reply): Reply => ({
    ...reply,
    send: (response, time) => time.clock.after(10, () => reply.send(response, time)),
  });
  const { requests, stop } = s.sidecar.intercept("read", ({ usual }) => slowly(usual));
  s.sidecar.setState(nextState(s));
  s.sidecar.events.push(...Array.from({ length: BURST }, () => notice(s)));
  afterBurst?.();
  await expectFresh(s, "after a burst");
  // A client may read each subsystem by itself.
  const reads = () => requests.length / new Set(requests.map(({ path }) => path)).size;
  await s.settle(300, 3000 + 2 * s.reactionMs, () => reads() > MOST_READS);
  // A client that polls never stops reading, and its reads are not held against it.
  const isTooMany = reads() > MOST_READS && (await s.settle(1000, 15_000, () => reads() > 1.5 * BURST));
  stop();
  if (isTooMany)
    throw new Violation(`The client read the state ${requests.length} times for one burst of ${BURST} events.`);
}

export const SYNC_CHECKS: Check[] = [
  {
    id: "sync.follows",
    about: ["state"],
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: {
      "plain changes": fromStart(async (s) => {
        await followState(s);
        await s.settle();
        await changeAndExpect(s, "after a second change");
      }),
      async "each subsystem alone"(s) {
        for (const name of s.subsystems.length > 1 ? s.subsystems : []) {
          await s.settle();
          await changeAndExpect(s, `after a change to nothing but the ${name}`, s.sidecar.newValues([name]));
        }
      },
    },
  },
  {
    id: "sync.any-notice",
    about: ["state"],
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: {
      "no hints": announcedBy("a state.changed with no hints", () => [{ name: "state.changed", data: {} }]),
      "pi's hints": announcedBy("a state.changed whose hint is todo.updated", (s) => [notice(s, ["todo.updated"])]),
      "among other events": announcedBy("a state.changed among other events", (s) => [
        progress(s),
        notice(s),
        progress(s),
      ]),
      CRLF: inForm("CRLF", "sse.line-endings"),
      CR: inForm("CR", "sse.line-endings"),
      "no space after the colon": inForm("no space after the colon", "sse.fields"),
      "several data lines": inForm("several data lines", "sse.fields"),
    },
  },
  {
    id: "sync.values",
    about: ["state"],
    reliesOn: ["sync.during-read"],
    cases: {
      "a shorter list": {
        needs: "todos",
        async story(s) {
          const { state, marks } = s.sidecar;
          const todos = [...(state.todos ?? []), newTodo(marks.next("todos"), { summary: "Soon gone" })];
          await changeAndExpect(s, "after a todo was added", { todos });
          const kept = todos.slice(1).map(({ summary, ...rest }) => rest);
          await changeAndExpect(s, "after a todo and a field were removed", { todos: kept });
        },
      },
      ...casesFor<State>({ "an empty list": EMPTY, null: {} }, async (s, values, name) => {
        const emptied = Object.fromEntries(s.subsystems.map((subsystem) => [subsystem, values[subsystem] ?? null]));
        await changeAndExpect(s, `after the state became ${values === EMPTY ? "empty" : name}`, emptied);
        await changeAndExpect(s, `when there were values again after ${name}`);
      }),
      async "awkward text"(s) {
        const { stop } = s.sidecar.intercept("read", ({ usual }) => inPieces(usual as WholeReply));
        const write: Writer = (place) => `${s.sidecar.marks.next(place, "Né 日 ")} ${AWKWARD_TEXTS.join("")}`;
        await changeAndExpect(s, "after a change to awkward text", nextState(s, write));
        stop();
      },
      "a large state": {
        needs: "library",
        story(s) {
          const todo = (fields: object) => newTodo(s.sidecar.marks.next("todos"), fields);
          const description = textOf(1000);
          const values = nextState(s, (place) => `${s.sidecar.marks.next(place)} ${textOf(100_000)}`);
          values.todos &&= [
            todo({ context: AWKWARD_VALUES }),
            ...Array.from({ length: 1000 }, () => todo({ description })),
          ];
          return changeAndExpect(s, "after a change to a large state", values);
        },
      },
    },
  },
  {
    id: "sync.away",
    about: ["state"],
    cases: {
      "a proper end": awayAfter("end", "reconnect.ended"),
      "a reset": awayAfter("reset", "reconnect.reset"),
      "a refused connection": {
        reliesOn: ["reconnect.reset", "reconnect.refused"],
        async story(s) {
          await refuseConnections(s, () => change(s));
          await expectToFollowAfter(s, "refused connections");
        },
      },
      "a 503": {
        reliesOn: ["reconnect.ended", "reconnect.server-error"],
        async story(s) {
          await whileAway(s, "end", () => change(s), SERVER_ERRORS[503]);
          await expectFresh(s, "after a request for the stream got a 503");
        },
      },
    },
  },
  {
    id: "sync.evicted",
    about: ["state"],
    reliesOn: ["sync.away", "reconnect.ended"],
    cases: casesFor(UNKNOWN_ID_REPLAYS, async (s, replay) => {
      s.sidecar.events.replayForUnknownId = replay;
      await whileAway(s, "end", () => changeAndEvict(s));
      await expectFresh(s, "after a change whose event was no longer retained");
    }),
  },
  {
    id: "sync.restart",
    about: ["state"],
    reliesOn: ["sync.away", "sync.evicted", ...COMING_BACK, "resume.restart"],
    cases: casesFor({ "a graceful stop": "graceful", "a crash": "crash" } as const, async (s, how) => {
      s.sidecar.events.push(...Array.from({ length: 5 }, () => notice(s)));
      await s.settle(reactionWindow(s) / 2);
      restart(s, how);
      await expectToFollowAfter(s, "a restart");
    }),
  },
  {
    id: "sync.new-address",
    about: ["state"],
    needs: "discovery",
    reliesOn: ["sync.away", "sync.evicted", "sync.restart", "resume.new-address"],
    cases: casesFor(MOVES, async (s, move, name) => {
      await move(s);
      await expectToFollowAfter(s, `a restart with ${name}`);
    }),
  },
  {
    id: "sync.failed-read",
    about: ["state"],
    cases: {
      // A client may well read twice as it starts: at once, and when its stream has opened.
      "the first reads": fromStart((s) => failReads(s, refusal("no_context"), 2, () => s.follow())),
      ...casesFor(FAILED_READS, async (s, reply) => {
        await s.settle();
        await failReads(s, reply, 1, () => change(s));
      }),
    },
  },
  {
    id: "sync.during-read",
    about: ["state"],
    cases: {
      "the first read": fromStart((s) => changeDuringRead(s, () => s.follow())),
      "a later read": (s) => changeDuringRead(s, () => change(s)),
      async "just after a read"(s) {
        await changeAndExpect(s, "after a change");
        await changeAndExpect(s, "after a change that came just after a read");
      },
    },
  },
  {
    id: "sync.overtaking",
    about: ["state"],
    reliesOn: ["sync.during-read"],
    cases: {
      async "two reads"(s) {
        await s.settle();
        const slow = s.sidecar.intercept("read", undefined, 1);
        change(s);
        await awaitRead(s, slow.requests);
        change(s);
        const wasOvertaken = await s.within(2 * reactionWindow(s), () => isFresh(s));
        slow.release();
        if (wasOvertaken) await s.within(3 * reactionWindow(s), () => !isFresh(s));
        await expectFresh(s, "after an older reply arrived last");
      },
    },
  },
  {
    id: "sync.first-stream",
    about: ["state"],
    cases: {
      "an evicted event": fromStart(async (s) => {
        const held = s.sidecar.intercept("stream");
        const reads = () => s.sidecar.requestsTo("read").length;
        s.follow();
        await s.until(() => held.requests.length || reads(), "The client asked for neither the state nor the stream.");
        await s.within(ALLOWED.prompt, () => held.requests.length && reads());
        await s.settle();
        changeAndEvict(s);
        held.release();
        await expectFresh(s, "after a change just before the first stream");
      }),
    },
  },
  {
    id: "sync.after-call",
    about: ["state"],
    heartbeatMs: RARE_HEARTBEAT_MS,
    cases: { "a change with no state.changed": announcedBy("a tool.invoked", (s) => [invoked(s)]) },
  },
  {
    id: "sync.burst",
    about: ["state"],
    cases: {
      "joining late": fromStart((s) => expectFewReads(s, () => s.follow())),
      "live events": (s) => expectFewReads(s),
    },
  },
];
