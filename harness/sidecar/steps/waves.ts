// Plays the table of calls: one ending at a time with no stream open, and then all of them together beside a stream.

import { NotRun, orError } from "../../runner/outcomes.ts";
import { Room } from "../../runner/room.ts";
import { CELLS, type Cell, ENDINGS } from "../tables/calls.ts";
import { hasFixtures } from "./calls.ts";
import { expectCancelEnds, expectRoomFor, LARGEST_LIMIT, limitOf, roomForChecks } from "./capacity.ts";
import {
  announcementOf,
  describeCell,
  dueEvents,
  expectAnnounced,
  idsOf,
  ownEvents,
  type Played,
  playCell,
} from "./cells.ts";
import { History } from "./events.ts";
import { expectThat, relyingOn, showing } from "./expect.ts";
import { type Findings, type Judge, observation } from "./findings.ts";
import { held, running } from "./in-flight.ts";
import { askEveryRoute } from "./routes.ts";
import { type Sidecar, unique } from "./sidecar.ts";

interface Wave {
  cells: Cell[];
  watched: boolean;
  slot: string;
  others: string;
}

/** A cell's call, the one that takes over its id, and `conformance-log`. */
const CALLS_PER_CELL = 3;

const WAVES: Wave[] = [
  ...Object.values(ENDINGS).map((ending) => ({
    ...ending,
    watched: false,
    cells: CELLS.filter((cell) => cell.ending === ending),
  })),
  { cells: CELLS, watched: true, slot: "concurrency.sustained", others: "concurrency.own-results" },
].filter(({ cells }) => cells.length > 0);

const idsIn = ({ cells, slot, others }: Wave) => [
  ...new Set([others, slot, "health.after-use", ...cells.flatMap(idsOf)]),
];

const settingOf = ({ watched }: Wave) => (watched ? "beside every other ending and a stream" : "with no stream open");
const placeOf = (cell: Cell, wave: Wave) => `For ${describeCell(cell)}, ${settingOf(wave)}: `;

async function judgeEvents(s: Sidecar, findings: Findings, wave: Wave, history: History, played: Played[]) {
  const events = await history.read((soFar) =>
    played.every((one) => ownEvents(soFar, one).length >= dueEvents(one).length),
  );
  // A call whose client has gone during authorization may yet run.
  for (const one of played.filter(({ reply, cell }) => reply || cell.phase === "executing")) {
    const reliesOn = [
      "events.{shapes,invoked-on-result}",
      ...(one.cell.tool === "wait" ? ["events.invoked-on-cancel"] : []),
    ];
    await findings.play(s, [announcementOf(one.cell)[0]], placeOf(one.cell, wave), (own) => {
      Object.assign(own.trail, s.trail);
      own.last = history.live;
      return relyingOn(reliesOn, () => expectAnnounced(events, ownEvents(events, one), dueEvents(one)));
    });
  }
}

/** Calls that have nothing to do with the cells, and must outlive them. */
async function bystanders(s: Sidecar) {
  await expectCancelEnds(s);
  const executing = await running(s, 24 * s.timeoutMs);
  const hasRoom = hasFixtures(s, "held") && roomForChecks(s.run) >= 2 + CALLS_PER_CELL;
  return [executing, ...(hasRoom ? [await held(s)] : [])];
}

async function playWave(s: Sidecar, judge: Judge, findings: Findings, wave: Wave): Promise<void> {
  const { watched, slot, others } = wave;
  const cells = wave.cells.filter(({ tool, rival = tool }) => hasFixtures(s, tool, rival));
  const [limit = 0, askAgain] = [await judge(slot, () => limitOf(s)), await askEveryRoute(s)];
  const announcers = idsIn(wave).filter((id) => id.startsWith("events.") && s.run.planned.has(id));
  const observe = async <T>(step: (s: Sidecar) => Promise<T>) => {
    const outcome = step(s);
    for (const id of announcers) await judge(id, () => outcome);
    return outcome.catch(() => undefined);
  };
  const history = (announcers.length > 0 || watched) && (await observe(History.begin));
  if (history && !watched) history.live.close();
  const beside = (await judge(others, () => bystanders(s))) ?? [];

  // Under a limit too high to measure, it takes many lost slots to bring it into view.
  const copies = limit > LARGEST_LIMIT && !watched ? Math.ceil((LARGEST_LIMIT + 8) / cells.length) : 1;
  const room = new Room(Number.POSITIVE_INFINITY, roomForChecks(s.run) - beside.length);
  const played = new Map<Cell, Played>();
  const play = (cell: Cell) =>
    findings.play(s, idsOf(cell), placeOf(cell, wave), async (own, judgeCell) => {
      played.set(cell, await playCell(own, judgeCell, cell, unique("call"), watched));
    });
  for (let copy = 0; copy < (s.attempt.isSecond ? 1 : copies); copy++) {
    await Promise.all(cells.map((cell) => room.take(CALLS_PER_CELL, () => play(cell))));
    if (copy === 0 && history)
      await observe((own) =>
        judgeEvents(
          own,
          findings,
          wave,
          history,
          cells.flatMap((cell) => played.get(cell) ?? []),
        ),
      );
  }

  // What follows is about what these requests left behind.
  const earlier = [...played.values()].map(({ call }) => call).slice(0, 6);
  const after = (id: string, step: () => unknown) =>
    judge(id, () =>
      showing(
        earlier,
        `After ${watched ? "calls with every ending" : `calls that ended in ${cells[0]?.row}`}, ${settingOf(wave)}: `,
        step,
      ),
    );
  for (const call of beside) await after(others, () => call.expectUnharmed("A call that was in flight beside them"));
  if (history && watched)
    await after(others, () => expectThat(!history.live.ended, "The stream ended.", { reliesOn: ["events.*"] }));
  if (history) history.live.close();
  await after("health.after-use", askAgain);
  if (limit > 0) await after(slot, () => expectRoomFor(s, limit));
}

const PLAYED = WAVES.map((wave) => ({
  ids: idsIn(wave),
  verdict: observation((s, findings) =>
    findings.play(s, idsIn(wave), "", (own, judge) => playWave(own, judge, findings, wave)),
  ),
}));

/** Every requirement that the table of calls judges. */
export const JUDGED_BY_CALLS = new Set(PLAYED.flatMap(({ ids }) => ids));

/** Ends a check as the cells did that judge its requirement. */
export async function judgeByCalls(s: Sidecar, id: string): Promise<void> {
  if (!hasFixtures(s, "echo", "wait", "log")) return;
  const obstacles = [];
  for (const { ids, verdict } of PLAYED) if (ids.includes(id)) obstacles.push(await orError(NotRun, verdict(s, id)));
  const obstacle = obstacles.find((outcome) => outcome instanceof NotRun);
  if (obstacle) throw obstacle;
}
