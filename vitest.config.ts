import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These files take longest. By their size, which is all that vitest knows on a first run, they would start last. */
const LONGEST = /matrix|harness|client-suite/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) => Number(LONGEST.test(moduleId.split("/").at(-2) ?? ""));
    return (await super.sort(files)).toSorted((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // Generous, because these only end a test that hangs: no test measures speed.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // Most tests spend much of their time waiting, so no core is kept free.
    maxWorkers: availableParallelism(),
    maxConcurrency: 10,
    sequence: { sequencer: LongestFirst },
  },
});
