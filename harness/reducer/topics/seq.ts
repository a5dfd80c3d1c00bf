import fc from "fast-check";
import type { AdapterEmit, Turn, ViewState } from "../../../specs/conversation/index.ts";
import { asEvent } from "../generators/events.ts";
import { followedBy, turnLog } from "../generators/logs.ts";
import { seq } from "../generators/values.ts";
import { type Log, lastStepLaw, law } from "../law.ts";
import { plainTurn } from "../plain.ts";
import { expectSame } from "../violation.ts";

type Placed = Turn & { seq: number };

const isNewTurn = (event: AdapterEmit, { turns }: ViewState, hasSeq: boolean) =>
  event.kind === "turn" && "seq" in event.turn === hasSeq && !turns.some(({ id }) => id === event.turn.id);

/** The turns of a log that have a seq, without those that repeat a value of `key`. */
function distinct(turns: Turn[], key: "id" | "seq"): Placed[] {
  return turns.filter(
    (turn, index): turn is Placed => "seq" in turn && turns.findIndex((other) => other[key] === turn[key]) === index,
  );
}

const turnsOf = (events: Log) => events.flatMap((event) => (event.kind === "turn" ? [event.turn] : []));
const bySeq = (turns: Placed[]) => turns.toSorted((a, b) => a.seq - b.seq);

export const seqLaws = [
  lastStepLaw({
    id: "seq.insert",
    logs: followedBy(
      turnLog,
      seq.map((seq) => asEvent(plainTurn("new", seq))),
    ),
    covers: (event, before) => isNewTurn(event, before, true),
    field: "turns",
    message: "A new turn did not go where its seq puts it.",
  }),
  lastStepLaw({
    id: "seq.absent",
    logs: followedBy(turnLog, fc.constant(asEvent(plainTurn("new")))),
    covers: (event, before) => isNewTurn(event, before, false),
    field: "turns",
    message: "A new turn without a seq did not go last.",
  }),
  law({
    id: "seq.ties",
    logs: turnLog,
    async holds({ fold }, events) {
      const arrived = distinct(turnsOf(events), "id");
      const log = arrived.map(asEvent);
      // Sorting both sides by seq leaves only the order within each tie to differ.
      const folded = bySeq(distinct((await fold(log)).turns, "id"));
      expectSame("Turns with one seq left their order of arrival.", { turns: bySeq(arrived) }, { turns: folded }, log);
    },
  }),
  law({
    id: "seq.any-order",
    logs: turnLog,
    async holds({ fold }, events) {
      const turns = distinct(distinct(turnsOf(events), "id"), "seq");
      const log = turns.map(asEvent);
      const inOrder = await fold(bySeq(turns).map(asEvent));
      expectSame("The state depends on the order of arrival.", inOrder, await fold(log), log);
    },
  }),
  law({
    id: "seq.no-swap",
    logs: turnLog,
    async holds({ fold }, events) {
      const idsAfter = async (log: Log) => [...new Set((await fold(log)).turns.map(({ id }) => id))];
      const before = await idsAfter(events.slice(0, -1));
      const after = (await idsAfter(events)).filter((id) => before.includes(id));
      expectSame("The last event removed a turn or made two change places.", { order: before }, { order: after });
    },
  }),
];
