import fc from "fast-check";
import type { StreamEvent, Turn } from "../../../specs/conversation/index.ts";
import { plainNotice, plainTurn } from "../plain.ts";
import { asEvent } from "./events.ts";

/**
 * A log of `size` turns and as many notices. Most turns come in order; others come late, have no seq, or replace
 * one from long ago and change its seq. It ends with a very large turn.
 */
export function longLog(size: number, seed: number): StreamEvent[] {
  const draws = fc.sample(fc.nat(), { seed, numRuns: size, unbiased: true });
  const log = draws.flatMap((draw, index): StreamEvent[] => {
    const earlier = draw % (index + 1);
    const seq = index % 7 === 6 ? earlier : index;
    const fresh: StreamEvent[] = [
      asEvent(plainTurn(`t${index}`, index % 11 === 10 ? undefined : seq)),
      { kind: "notice", notice: plainNotice(`n${index}`) },
    ];
    if (index % 4 < 3) return fresh;
    return [
      ...fresh,
      asEvent({ ...plainTurn(`t${earlier}`, draw % (index + 9)), role: "assistant" }),
      {
        kind: "notice",
        notice: { id: `n${earlier}`, kind: "compact", at: "2026-01-02T00:00:00.000Z", metadata: index },
      },
    ];
  });
  const texts = Array.from({ length: size }, (_, index) => "x".repeat(index === 0 ? size * 50 : 1));
  const parts: Turn["parts"] = texts.map((text) => ({ type: "text", text }));
  return [...log, asEvent({ ...plainTurn("large"), parts })];
}
