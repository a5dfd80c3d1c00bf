// Plays the table of calls: one ending at a time with no stream open, and then all of them together beside a stream.

import { FIXTURE_TOOLS } from "../../../specs/protocol/constants.ts";
import { CELLS, type Cell, ENDINGS, type Ending } from "../../../specs/tables/calls.ts";
import { HeldUp, NotRun, orError } from "../../runner/outcomes.ts";
import { Room } from "../../runner/room.ts";
import { named, type SseEvent } from "../http/event-stream.ts";
import { hasFixtures } from "./calls.ts";
import { bystandersOf, expectNoRoomBeyond, expectRoomFor, LARGEST_LIMIT, limitOf, roomForChecks } from "./capacity.ts";
import { announcementOf, describeCell, dueEvents, expectAnnounced, idsOf, type Played, playCell } from "./cells.ts";
import { relyingOn, showing } from "./expect.ts";
import { type Findings, type Judge, observedStory } from "./findings.ts";
import { beginHistory, type History, invokedIn } from "./replay.ts";
import { answersOf, expectSameAnswers } from "./routes.ts";
import type { Sidecar } from "./sidecar.ts";

interface Wave extends Pick<Ending, "slot" | "others"> {
  cells: Cell[];
  /** The row of the table. The wave that has none has every row, and a stream open. */
  row?: string;
}

/** A cell's call, and the one that takes over its id. */
const CALLS_PER_CELL = 2;
const ROUTES_ANSWER = "health.after-use";

const WAVES: Wave[] = [
  ...Object.entries(ENDINGS).map(([row, ending]) => ({
    ...ending,
    row,
    cells: CELLS.filter((cell) => cell.row === row),
  })),
  { cells: CELLS, slot: "concurrency.sustained", others: "concurrency.own-results" },
].filter(({ cells }) => cells.length > 0);

function idsIn({ cells, slot, others, row }: Wave): string[] {
  return [...new Set([others, slot, ROUTES_ANSWER, ...(row ? [] : ["concurrency.limit"]), ...cells.flatMap(idsOf)])];
}

/** The call's own `tool.invoked` events. The other call that had its id is the last `conformance-wait`, or its rival. */
function ownEvents(events: SseEvent[], { cell, call, hasHeir }: Played): SseEvent[] {
  const announced = invokedIn(events, call.id);
  const others = announced.filter(named("tool.invoked", { name: FIXTURE_TOOLS[cell.rival ?? "wait"] }));
  if (cell.tool === "wait") others.splice(0, others.length - Number(hasHeir));
  return announced.filter((event) => !others.includes(event));
}

/** Where a cell of the wave is played, as a message says it. */
const settingOf = ({ row }: Wave) => (row ? "with no stream open" : "beside every other ending and a stream");
const whereIs = (cell: Cell, wave: Wave) => `For ${describeCell(cell)}, ${settingOf(wave)}: `;

async function judgeEvents(s: Sidecar, wave: Wave, findings: Findings, history: History, all: Map<Cell, Played>) {
  // A call whose client has gone during authorization may yet run.
  const isOver = ({ reply, cell }: Played) => reply || cell.phase === "executing";
  const played = CELLS.flatMap((cell) => all.get(cell) ?? []).filter(isOver);
  const isComplete = (soFar: SseEvent[]) =>
    played.every((one) => ownEvents(soFar, one).length >= dueEvents(one).length);
  const events = await history.read(isComplete);
  for (const one of played) {
    const [id] = announcementOf(one.cell);
    const reliesOn = ["events.invoked-on-result", one.cell.tool === "wait" ? "events.invoked-on-cancel" : []];
    await findings.play(s, [id], whereIs(one.cell, wave), (own) => {
      Object.assign(own.trail, s.trail, { last: history.live });
      return relyingOn(reliesOn.flat(), () => expectAnnounced(events, ownEvents(events, one), dueEvents(one)));
    });
  }
}

async function playWave(s: Sidecar, wave: Wave, findings: Findings, judge: Judge): Promise<void> {
  const played = new Map<Cell, Played>();
  const cells = wave.cells.filter(({ tool, rival = tool }) => hasFixtures(s, tool, rival));
  const play = (cell: Cell) =>
    findings.play(s, idsOf(cell), whereIs(cell, wave), async (own, judgeCell) => {
      played.set(cell, await playCell(own, judgeCell, cell, !wave.row));
    });
  /** A step without which no requirement of events can be judged. */
  async function ofEvents<T>(outcome: Promise<T>): Promise<T | undefined> {
    for (const id of idsIn(wave)) if (id.startsWith("events.")) await judge(id, () => outcome);
    return outcome.catch(() => undefined);
  }

  // Without these, every cell would wait for its time-out.
  for (const id of ["concurrency.side-by-side", "gateway.holds-up-nobody"])
    if (s.run.standingOf(id) === "broken") throw new HeldUp(id);
  const [limit = 0, usual] = [await judge(wave.slot, () => limitOf(s)), await answersOf(s)];
  const history = await ofEvents(beginHistory(s));
  if (wave.row) history?.live.close();
  const bystanders = (await judge(wave.others, () => bystandersOf(s))) ?? [];
  const room = new Room(Number.POSITIVE_INFINITY, roomForChecks(s.run) - bystanders.length - 1);
  const playCells = () => Promise.all(cells.map((cell) => room.take(CALLS_PER_CELL, () => play(cell))));
  await playCells();
  if (history) await ofEvents(judgeEvents(s, wave, findings, history, played));
  s.trail.replayedFrom = undefined;
  // Under a limit too high to measure, it takes many lost slots to bring it into view.
  const isVast = limit > LARGEST_LIMIT && wave.row && !s.attempt.isSecond;
  for (let ended = 0; isVast && ended <= LARGEST_LIMIT + 8; ended += wave.cells.length) await playCells();

  // The rest is about what the cells have left behind.
  const earlier = [...played.values()].map(({ call }) => call).slice(0, 6);
  const when = `After ${wave.row ? `calls that ended in ${wave.row}` : "calls"}, ${settingOf(wave)}: `;
  const after = (id: string, step: () => Promise<unknown>) => judge(id, () => showing(earlier, when, step));
  for (const call of bystanders) await after(wave.others, () => call.expectUnharmed("A call beside them"));
  await after(ROUTES_ANSWER, () => expectSameAnswers(s, usual));
  if (limit > 0) await after(wave.slot, () => expectRoomFor(s, limit));
  if (limit > 0 && !wave.row) await after("concurrency.limit", () => expectNoRoomBeyond(s, limit));
}

const OBSERVATIONS = WAVES.map((wave) => ({
  ids: idsIn(wave),
  verdict: observedStory(idsIn(wave), (s, judge, findings) => playWave(s, wave, findings, judge)),
}));

/** Every requirement that the table of calls judges. */
export const JUDGED_BY_CALLS = new Set(OBSERVATIONS.flatMap(({ ids }) => ids));

/** Ends a check as the cells did that judge its requirement. A violation in any wave counts. */
export async function judgeByCalls(s: Sidecar, id: string): Promise<void> {
  const waves = hasFixtures(s, "echo", "wait", "log") ? OBSERVATIONS.filter(({ ids }) => ids.includes(id)) : [];
  const outcomes = [];
  for (const { verdict } of waves) outcomes.push(await orError(NotRun, verdict(s, id)));
  for (const outcome of outcomes) if (outcome instanceof NotRun) throw outcome;
}
