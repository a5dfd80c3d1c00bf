import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These files take longest. By their size, which is all that vitest knows on a first run, they would start last. */
const LONGEST = /matrix|client-suite/;

/** These replace modules, so they cannot share them. */
const MOCKING = "tests/**/*.mocking.test.ts";

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification) => Number(LONGEST.test(moduleId.split("/").at(-2) ?? ""));
    return (await super.sort(files)).toSorted((a, b) => rank(b) - rank(a));
  }
}

export default defineConfig({
  test: {
    projects: [
      // Loading the source anew for each file would take a quarter of the time.
      { extends: true, test: { name: "shared", include: ["tests/**/*.test.ts"], exclude: [MOCKING], isolate: false } },
      { extends: true, test: { name: "isolated", include: [MOCKING] } },
    ],
    // Generous, because these only end a test that hangs: no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests of browsers and processes spend much of their time waiting.
    maxWorkers: availableParallelism() + 2,
    // No test uses TLS, and reading the certificates would triple the start of each Node process.
    env: { NODE_EXTRA_CA_CERTS: "" },
    // A failure shows the whole message of a finding.
    chaiConfig: { truncateThreshold: 0 },
    restoreMocks: true,
    unstubEnvs: true,
    unstubGlobals: true,
    maxConcurrency: 10,
    sequence: { sequencer: LongestFirst },
  },
});
