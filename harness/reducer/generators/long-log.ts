import fc from "fast-check";
import type { Part, StreamEvent, ToolCall } from "../../../specs/conversation/index.ts";
import { plainNotice, plainSnapshot, plainTurn } from "../plain.ts";
import { asEvent } from "./events.ts";
import { nesting } from "./turns.ts";
import { ID_FAMILIES } from "./values.ts";

const ODD_IDS = [...new Set(ID_FAMILIES.flat())];

/**
 * A log of `size` turns and as many notices. Most turns come in order; others come late, have no seq, or replace
 * one from long ago and change its seq. It ends with events that are themselves large.
 */
export function longLog(size: number, seed: number): StreamEvent[] {
  const idAt = (index: number) => ODD_IDS[index] ?? `t${index}`;
  const log = fc.sample(fc.nat(), { seed, numRuns: size, unbiased: true }).flatMap((draw, index) => {
    const earlier = draw % (index + 1);
    const seq = index % 7 === 6 ? earlier : index;
    const events: StreamEvent[] = [
      asEvent(plainTurn(idAt(index), index % 11 === 10 ? undefined : seq)),
      { kind: "notice", notice: plainNotice(idAt(index)) },
    ];
    if (index % 4 === 3) {
      const notice = { ...plainNotice(idAt(earlier)), metadata: index };
      events.push(asEvent({ ...plainTurn(idAt(earlier), draw % (index + 9)), role: "assistant" }), {
        kind: "notice",
        notice,
      });
    }
    if (index % 30 === 29) events.push({ kind: "result", result: { subtype: "success", turns: index } });
    return events;
  });
  return [...log, ...largeEvents(size)];
}

function largeEvents(size: number): StreamEvent[] {
  const text = "x".repeat(size * 100);
  const call: ToolCall = {
    toolCallId: "c",
    name: "x",
    caller: "model",
    state: "success",
    input: { text },
    output: text,
  };
  const tools = Array.from({ length: size }, (_, index) => `tool${index}`);
  const parts: Part[] = [
    { type: "tool-call", call },
    ...[text, ...tools].map((text): Part => ({ type: "text", text })),
  ];
  return [
    { kind: "snapshot", snapshot: { ...plainSnapshot(), tools } },
    asEvent([..."uvwxyz"].map((id) => plainTurn(id)).reduceRight((inner, outer) => nesting(outer, inner))),
    asEvent({ ...plainTurn("large"), parts }),
  ];
}
