// Prints every figure beside its baseline from the same run. Arguments choose benchmarks by name.
import { availableParallelism, cpus } from "node:os";
import { conversationFigures } from "./conversation.ts";
import type { Figure } from "./figure.ts";
import { installSize } from "./install-size.ts";
import { mockBroadcast, mockHealth, mockMemory, mockStartup } from "./mock.ts";
import { mockLargeStart, mockTodoUpdate } from "./mock-large.ts";
import { recordFigures } from "./record.ts";
import { reducerLaws } from "./reducer.ts";
import { clientRun, help, suiteRuns } from "./suite.ts";

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  health: mockHealth,
  broadcast: mockBroadcast,
  startup: mockStartup,
  todos: mockTodoUpdate,
  "large-start": mockLargeStart,
  memory: mockMemory,
  help,
  suite: suiteRuns,
  client: clientRun,
  reducer: reducerLaws,
  record: recordFigures,
  conversation: conversationFigures,
  install: installSize,
};

// Node reads these certificates as it starts, which would slow every baseline and flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const number = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

console.log(
  `Node ${process.versions.node}, ${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}\n`,
);
console.log("| What | Ours | Baseline | Ratio | Target | Met |\n| --- | --- | --- | --- | --- | --- |");
for (const name of chosen) {
  const measure = BENCHMARKS[name];
  if (!measure) throw new Error(`There is no benchmark ${name}. There are ${Object.keys(BENCHMARKS).join(", ")}.`);
  for (const { what, ours, baseline, unit, baselineName, target, met } of await measure()) {
    const cells = [
      what,
      `${number(ours)} ${unit}`,
      `${number(baseline)} (${baselineName})`,
      number(ours / baseline),
      target,
    ];
    console.log(`| ${cells.join(" | ")} | ${met ? "yes" : "**no**"} |`);
  }
}
