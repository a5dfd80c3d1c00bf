import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // Generous, because these only end a test that hangs: no test measures speed.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    // Most tests that run side by side spend their time waiting.
    maxConcurrency: 10,
  },
});
