import { defineConfig } from "@playwright/test";
import type { UclOptions } from "ucl-conformance/playwright";

const port = Number(process.env.PORT ?? 5183);

export default defineConfig<UclOptions>({
  fullyParallel: true,
  expect: { timeout: 30_000 },
  webServer: { command: `vite --port ${port} --strictPort`, port },
  // CHROMIUM names an installed browser to use in place of Playwright's own.
  use: { scenario: "scenario.ts", like: "pi", launchOptions: { executablePath: process.env.CHROMIUM } },
});
