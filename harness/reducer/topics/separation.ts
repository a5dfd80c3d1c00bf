import fc from "fast-check";
import { noticeEvent, resultEvent, snapshotEvent, turnEvent } from "../generators/events.ts";
import { logOf } from "../generators/logs.ts";
import { law, wholeOf } from "../law.ts";
import { expectSame } from "../violation.ts";

const OWN_FIELD = { turn: "turns", notice: "notices", snapshot: "snapshot", result: "result" };

export const separationLaws = [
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
