// Prints every figure beside its baseline from the same run. Arguments choose benchmarks by name.

import { availableParallelism, cpus } from "node:os";
import { installFigures, startFigures, suiteFigures } from "./commands.ts";
import type { Figure } from "./measure.ts";
import { recordFigures } from "./record.ts";
import { healthFigures, memoryFigures } from "./serving.ts";
import { validateFigures } from "./validate.ts";

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  start: startFigures,
  suite: suiteFigures,
  health: healthFigures,
  memory: memoryFigures,
  record: recordFigures,
  validate: validateFigures,
  install: installFigures,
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
  for (const { what, ours, unit, baseline, target } of await measure()) {
    const [baselineName, base] = baseline;
    const [limit, isMet] =
      "share" in target
        ? [`${target.share} times or more`, ours >= target.share * base]
        : "times" in target
          ? [`${target.times} times or less`, ours <= target.times * base]
          : [`${number(target.most)} ${unit} or less`, ours <= target.most];
    const figures = [`${number(ours)} ${unit}`, `${number(base)} (${baselineName})`, number(ours / base)];
    console.log(`| ${[what, ...figures, limit, isMet ? "yes" : "**no**"].join(" | ")} |`);
  }
}
