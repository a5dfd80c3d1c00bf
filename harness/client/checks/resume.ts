import { RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import {
  awaitNewStream,
  breakStream,
  failNextTry,
  MOVES,
  restart,
  SERVER_ERRORS,
  UNKNOWN_ID_REPLAYS,
} from "../steps/breaks.ts";
import { expectAll, followEvents, send, sendMissable } from "../steps/events.ts";
import { news, progress, several } from "../steps/payloads.ts";
import type { Session } from "../steps/session.ts";
import { type Check, COMING_BACK, casesFor, fromStart, RESUMING, STREAM, type Story } from "./check.ts";

async function missTwo(s: Session): Promise<void> {
  await breakStream(s, "end", () => send(s, ...several(s, 2)));
  await expectAll(s);
}

const resumingAfter =
  (...ids: number[]): Story =>
  async (s) => {
    for (const id of ids) {
      s.sidecar.events.nextId = Math.max(id, s.sidecar.events.nextId);
      await expectAll(s);
    }
    await missTwo(s);
  };

/** A client that takes that id for none asks for the whole log, or drops what follows. */
const startingAt = (id: number) =>
  fromStart(async (s) => {
    s.sidecar.events.nextId = id;
    await followEvents(s);
    await missTwo(s);
  });

/** The new log stays shorter than the old one, so every id in it is one that the client has seen. */
async function outliveRestart(s: Session, restart: () => unknown): Promise<void> {
  send(s, ...several(s, 8));
  await expectAll(s);
  await awaitNewStream(s, "a restart", async () => {
    await restart();
    sendMissable(s, progress(s));
  });
  await expectAll(s);
}

export const RESUME_CHECKS: Check[] = [
  {
    id: "resume.breaks",
    about: STREAM,
    reliesOn: COMING_BACK,
    cases: {
      "events while away": missTwo,
      async "a reset behind a burst"(s) {
        send(s, ...several(s, 50));
        await breakStream(s, "reset", () => send(s, news(s)));
        await expectAll(s);
      },
      async "a stream that carries no event"(s) {
        await breakStream(s, "drop");
        s.sidecar.events.write(Buffer.from(": ping\n\n"));
        await missTwo(s);
      },
      "a failed try between": {
        reliesOn: ["reconnect.server-error"],
        async story(s) {
          await failNextTry(s, SERVER_ERRORS[503], () => send(s, news(s)));
          await expectAll(s);
        },
      },
      "a long log": {
        reliesOn: ["sse.burst", "sse.chunks"],
        async story(s) {
          send(s, ...several(s, 4 * RETAINED_EVENTS));
          await expectAll(s);
          await breakStream(s, "drop", () => send(s, ...several(s, RETAINED_EVENTS - 1)));
          await expectAll(s);
        },
      },
    },
  },
  {
    id: "resume.ids",
    about: STREAM,
    reliesOn: RESUMING,
    cases: {
      "id 0": startingAt(0),
      "one more digit": resumingAfter(9, 10, 99, 100),
      "steps between ids": resumingAfter(1000, 1010, 5000),
      "ids beyond 32 bits": resumingAfter(2 ** 31 - 1, 2 ** 32, 2 ** 53 - 100),
      "negative ids": startingAt(-7),
    },
  },
  {
    id: "resume.evicted",
    about: ["events"],
    reliesOn: [...RESUMING, "sse.burst", "sse.chunks"],
    cases: casesFor(UNKNOWN_ID_REPLAYS, async (s, replay) => {
      const { events } = s.sidecar;
      events.replayForUnknownId = replay;
      await breakStream(s, "end", () => {
        events.push(...several(s, 300));
        events.evict();
        s.app.events[replay === "all" ? "owe" : "allow"](events.log);
      });
      await expectAll(s);
    }),
  },
  {
    id: "resume.restart",
    about: ["events"],
    reliesOn: RESUMING,
    cases: casesFor(
      {
        "a graceful stop": ["graceful", "all"],
        "a crash, with the log replayed": ["crash", "all"],
        "a crash, with nothing replayed": ["crash", "none"],
      } as const,
      async (s, [how, replay]) => {
        s.sidecar.events.replayForUnknownId = replay;
        await outliveRestart(s, () => restart(s, how));
        await missTwo(s);
      },
    ),
  },
  {
    id: "resume.new-address",
    about: ["events"],
    needs: "discovery",
    reliesOn: [...RESUMING, "resume.restart", "reconnect.refused"],
    cases: casesFor(MOVES, (s, move) => outliveRestart(s, () => move(s))),
  },
];
