import fc from "fast-check";
import { asEvent, noticeEvent, resultEvent, snapshotEvent, turnEvent } from "../generators/events.ts";
import { fieldChanges } from "../generators/field-changes.ts";
import { eventLog, logOf } from "../generators/logs.ts";
import { type Log, lastStepLaw, law, type Reducer, wholeOf } from "../law.ts";
import { modelFold } from "../model.ts";
import { expectSame } from "../violation.ts";

/** Logs of turns whose last one takes the id of an earlier one. */
const endingInUpsert = fc.tuple(logOf(turnEvent, 6), fc.nat()).map(([log, choice]) => {
  const [earlier, last] = [log[choice % (log.length - 1)], log.at(-1)];
  if (earlier?.kind !== "turn" || last?.kind !== "turn") return log;
  return log.with(-1, asEvent({ ...last.turn, id: earlier.turn.id }));
});

async function expectOneState({ fold }: Reducer, message: string, events: Log, variants: Log[]): Promise<void> {
  const expected = wholeOf(await fold(events));
  for (const variant of variants) expectSame(message, expected, wholeOf(await fold(variant)), variant);
}

const OWN_FIELD = { turn: "turns", notice: "notices", snapshot: "snapshot", result: "result" };

export const upsertLaws = [
  lastStepLaw({
    id: "upsert.turn",
    logs: endingInUpsert,
    sweep: () => fieldChanges("turn"),
    covers: (event, { turns }) => event.kind === "turn" && turns.some(({ id }) => id === event.turn.id),
    field: "turns",
    message: "A known turn was not replaced whole and in place.",
  }),
  lastStepLaw({
    id: "upsert.notice",
    logs: logOf(noticeEvent, 8),
    sweep: () => fieldChanges("notice"),
    covers: ({ kind }) => kind === "notice",
    field: "notices",
    message: "A notice was neither replaced whole and in place nor, being new, put last.",
  }),
  law({
    id: "upsert.unique-ids",
    logs: eventLog,
    effort: 0.5,
    async holds({ fold }, events) {
      const [expected, actual] = [modelFold(events), await fold(events)];
      for (const field of ["turns", "notices"] as const) {
        const idsOf = (state: typeof actual) => ({ ids: state[field].map(({ id }) => id).sort() });
        expectSame(`The ${field} do not hold each id of the log once.`, idsOf(expected), idsOf(actual));
      }
    },
  }),
  law({
    id: "upsert.twice",
    logs: eventLog,
    effort: 0.5,
    holds(reducer, events) {
      const doubled = events.flatMap((event) => [event, event]);
      return expectOneState(reducer, "Applying each event twice differs from applying it once.", events, [doubled]);
    },
  }),
  law({
    id: "upsert.replay",
    logs: eventLog,
    effort: 0.3,
    holds(reducer, events) {
      const replays = events.map((_, from) => [...events, ...events.slice(from)]);
      return expectOneState(reducer, "Replaying the end of the log changed the state.", events, replays);
    },
  }),
  law({
    id: "upsert.resume",
    logs: eventLog,
    effort: 0.3,
    holds(reducer, events) {
      const resumed = events.map((_, end) => [...events.slice(0, end + 1), ...events.slice(end >> 1)]);
      return expectOneState(reducer, "Rewinding and resuming differs from the unbroken log.", events, resumed);
    },
  }),
  lastStepLaw({
    id: "replace.snapshot",
    logs: logOf(() => snapshotEvent, 3),
    sweep: () => fieldChanges("snapshot"),
    covers: ({ kind }) => kind === "snapshot",
    field: "snapshot",
    message: "A snapshot did not replace the last one whole.",
  }),
  lastStepLaw({
    id: "replace.result",
    logs: logOf(() => resultEvent, 3),
    sweep: () => fieldChanges("result"),
    covers: ({ kind }) => kind === "result",
    field: "result",
    message: "A result did not replace the last one whole.",
  }),
  law({
    id: "separation.own-field",
    logs: logOf((id) => fc.oneof(turnEvent(id), noticeEvent(id), snapshotEvent, resultEvent), 8),
    effort: 1.5,
    async holds({ fold }, events) {
      const kind = events.at(-1)?.kind;
      if (!kind || kind === "preview") return;
      const otherFields = async (log: typeof events) => ({ ...wholeOf(await fold(log)), [OWN_FIELD[kind]]: undefined });
      const message = `The last event, a ${kind}, changed more than \`${OWN_FIELD[kind]}\`.`;
      expectSame(message, await otherFields(events.slice(0, -1)), await otherFields(events));
    },
  }),
];
