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
import { type Findings, type Judge, observation } from "./findings.ts";
import { beginHistory, type History } from "./replay.ts";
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
  const announced = events.filter(named("tool.invoked", { invokeId: call.id }));
  const others = announced.filter(named("tool.invoked", { name: FIXTURE_TOOLS[cell.rival ?? "wait"] }));
  if (cell.tool === "wait") others.splice(0, others.length - Number(hasHeir));
  return announced.filter((event) => !others.includes(event));
}

/** One playing of a wave. */
class Playing {
  private readonly played = new Map<Cell, Played>();
  private readonly setting: string;

  constructor(
    private readonly s: Sidecar,
    private readonly wave: Wave,
    private readonly findings: Findings,
    private readonly judge: Judge,
  ) {
    this.setting = wave.row ? "with no stream open" : "beside every other ending and a stream";
  }

  async play(): Promise<void> {
    const { s, wave, judge } = this;
    // Without these, every cell would wait for its time-out.
    const broken = ["concurrency.side-by-side", "gateway.holds-up-nobody"].find(
      (id) => s.run.standingOf(id) === "broken",
    );
    if (broken) throw new HeldUp(broken);
    const [limit = 0, usual] = [await judge(wave.slot, () => limitOf(s)), await answersOf(s)];
    const history = await this.ofEvents(() => beginHistory(s));
    if (wave.row) history?.live.close();
    const bystanders = (await judge(wave.others, () => bystandersOf(s))) ?? [];
    const room = new Room(Number.POSITIVE_INFINITY, roomForChecks(s.run) - bystanders.length - 1);
    await this.playCells(room);
    if (history) await this.ofEvents(() => this.judgeEvents(history));
    s.trail.replayedFrom = undefined;
    // Under a limit too high to measure, it takes many lost slots to bring it into view.
    const isVast = limit > LARGEST_LIMIT && wave.row && !s.attempt.isSecond;
    for (let ended = 0; isVast && ended <= LARGEST_LIMIT + 8; ended += wave.cells.length) await this.playCells(room);

    for (const call of bystanders) await this.after(wave.others, () => call.expectUnharmed("A call beside them"));
    await this.after(ROUTES_ANSWER, () => expectSameAnswers(s, usual));
    if (limit > 0) await this.after(wave.slot, () => expectRoomFor(s, limit));
    if (limit > 0 && !wave.row) await this.after("concurrency.limit", () => expectNoRoomBeyond(s, limit));
  }

  private async playCells(room: Room): Promise<void> {
    const cells = this.wave.cells.filter(({ tool, rival = tool }) => hasFixtures(this.s, tool, rival));
    const play = (cell: Cell) =>
      this.inCell(cell, idsOf(cell), async (s, judge) =>
        this.played.set(cell, await playCell(s, judge, cell, !this.wave.row)),
      );
    await Promise.all(cells.map((cell) => room.take(CALLS_PER_CELL, () => play(cell))));
  }

  private async judgeEvents(history: History): Promise<void> {
    // A call whose client has gone during authorization may yet run.
    const played = CELLS.flatMap((cell) => this.played.get(cell) ?? []).filter(
      ({ reply, cell }) => reply || cell.phase === "executing",
    );
    const isComplete = (soFar: SseEvent[]) =>
      played.every((one) => ownEvents(soFar, one).length >= dueEvents(one).length);
    const events = await history.read(isComplete);
    for (const one of played) {
      const reliesOn = ["events.invoked-on-result", one.cell.tool === "wait" ? "events.invoked-on-cancel" : []];
      await this.inCell(one.cell, announcementOf(one.cell).slice(0, 1) as string[], (s) => {
        Object.assign(s.trail, this.s.trail);
        s.last = history.live;
        return relyingOn(reliesOn.flat(), () => expectAnnounced(events, ownEvents(events, one), dueEvents(one)));
      });
    }
  }

  private inCell(cell: Cell, ids: string[], story: Parameters<Findings["play"]>[3]): Promise<void> {
    return this.findings.play(this.s, ids, `For ${describeCell(cell)}, ${this.setting}: `, story);
  }

  /** A step without which no requirement of events can be judged. */
  private async ofEvents<T>(step: () => Promise<T>): Promise<T | undefined> {
    const outcome = step();
    for (const id of idsIn(this.wave)) if (id.startsWith("events.")) await this.judge(id, () => outcome);
    return outcome.catch(() => undefined);
  }

  /** A step about what the cells have left behind. */
  private after(id: string, step: () => Promise<unknown>): Promise<unknown> {
    const earlier = [...this.played.values()].map(({ call }) => call).slice(0, 6);
    const calls = this.wave.row ? `calls that ended in ${this.wave.row}` : "calls";
    return this.judge(id, () => showing(earlier, `After ${calls}, ${this.setting}: `, step));
  }
}

const OBSERVATIONS = WAVES.map((wave) => ({
  ids: idsIn(wave),
  verdict: observation((parent, findings) =>
    findings.play(parent, idsIn(wave), "", (s, judge) => new Playing(s, wave, findings, judge).play()),
  ),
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
