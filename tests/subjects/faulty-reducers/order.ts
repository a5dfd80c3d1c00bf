import { applyEvent } from "../../../specs/conversation/index.ts";
import { comparing, type FaultyReducer, onEvent, placing } from "./fault.ts";

export const orderFaults: FaultyReducer[] = [
  { fault: "ignores seq", breaks: ["seq.insert", "seq.any-order"], module: placing(() => -1) },
  { fault: "puts a tie first", breaks: ["seq.ties", "seq.insert"], module: comparing((other, own) => other >= own) },
  { fault: "takes seq 0 for none", breaks: ["seq.insert"], module: comparing((other, own) => !!own && other > own) },
  {
    fault: "compares seqs as text",
    breaks: ["seq.insert"],
    module: comparing((other, own) => `${other}` > `${own}`),
  },
  {
    fault: "drops the fraction of a seq",
    breaks: ["model.agrees"],
    module: comparing((other, own) => Math.trunc(other) > Math.trunc(own)),
  },
  {
    fault: "takes a missing seq for 0",
    breaks: ["seq.absent"],
    module: placing((turns, { seq = 0 }) => turns.findIndex((other) => (other.seq ?? 0) > seq)),
  },
  {
    fault: "sorts after every turn",
    breaks: ["seq.no-swap", "upsert.turn"],
    module: onEvent((state, event) => {
      const next = applyEvent(state, event);
      return { ...next, turns: next.turns.toSorted((a, b) => (a.seq ?? Infinity) - (b.seq ?? Infinity) || 0) };
    }),
  },
  {
    fault: "looks for a late turn's place among the last 100 only",
    breaks: ["model.long-log"],
    module: placing((turns, { seq = Infinity }) =>
      turns.findIndex((other, index) => index >= turns.length - 100 && (other.seq ?? -Infinity) > seq),
    ),
  },
];
