import type { AdapterEmit } from "../../specs/conversation/index.ts";
import { firstDifference, isObject } from "./data.ts";
import type { Log } from "./law.ts";
import { type Fields, PLAIN, payloadOf } from "./plain.ts";

const SHORT = 150;
const SIMPLE_IDS = [..."abcdefg"];

/**
 * The logs that are one step simpler. They go by what a log holds, and not as fast-check does by how it was generated.
 * Only so can an id be renamed in every event at once, or a long log shrink at all.
 */
export function* simplerLogs(log: Log): Generator<Log> {
  for (let length = log.length; length >= 1; length >>= 1) yield log.slice(0, -length);
  // Each try of a long log is costly, and to know the first event that goes wrong is enough.
  if (log.length > SHORT) return;
  for (let length = log.length >> 1; length >= 1; length >>= 1) {
    for (let start = 0; start + length < log.length; start += length) yield log.toSpliced(start, length);
  }
  for (const [index, event] of log.entries()) {
    for (const payload of simplerPayloads(event)) {
      if (firstDifference(payload, payloadOf(event))) yield log.with(index, { ...event, [event.kind]: payload });
    }
  }
  yield* withSimplerSeqs(log);
  yield* withSimplerIds(log);
}

function* simplerPayloads(event: AdapterEmit): Generator<Fields> {
  const payload = payloadOf(event);
  const plain = PLAIN[event.kind];
  const { id, messageId, seq, meta, parts } = payload;
  const changed = (fields: Fields): Fields => JSON.parse(JSON.stringify({ ...payload, ...fields }));
  yield JSON.parse(JSON.stringify({ id, messageId, ...plain, seq }));
  // The fields of a notice depend on its kind, so they cannot go one by one.
  const keys = event.kind === "notice" ? ["at"] : Object.keys(payload);
  for (const key of keys) if (key !== "id" && key !== "messageId") yield changed({ [key]: plain[key] });
  if (isObject(meta)) for (const key of Object.keys(meta)) yield changed({ meta: { ...meta, [key]: undefined } });
  if (Array.isArray(parts)) for (const index of parts.keys()) yield changed({ parts: parts.toSpliced(index, 1) });
}

/** The same log with each seq replaced by its rank, which keeps every order and every tie. */
function* withSimplerSeqs(log: Log): Generator<Log> {
  const seqs = [...new Set(log.map((event) => payloadOf(event).seq).filter((seq) => typeof seq === "number"))].sort(
    (a, b) => a - b,
  );
  if (seqs.every((seq, rank) => seq === rank)) return;
  yield log.map((event) =>
    event.kind === "turn" && event.turn.seq !== undefined
      ? { ...event, turn: { ...event.turn, seq: seqs.indexOf(event.turn.seq) } }
      : event,
  );
}

function* withSimplerIds(log: Log): Generator<Log> {
  const ids = new Set(log.map(payloadOf).flatMap(({ id, messageId }) => id ?? messageId ?? []));
  const free = SIMPLE_IDS.find((id) => !ids.has(id));
  if (free === undefined) return;
  for (const id of ids) {
    if (SIMPLE_IDS.slice(0, SIMPLE_IDS.indexOf(free)).includes(String(id))) continue;
    const rename = (key: string, value: unknown) =>
      /^(id|messageId|apiMessageId)$/.test(key) && value === id ? free : value;
    yield JSON.parse(JSON.stringify(log, rename));
  }
}
