import { expect, test, vi } from "vitest";
import { launchChromium } from "../../harness/client/subjects/browser.ts";

vi.mock("playwright-core", () => Promise.reject(new Error("absent")));

test("without playwright-core, the message says what to install", async () => {
  await expect(launchChromium()).rejects.toMatchObject({ hint: 'Run "npm install --save-dev playwright-core".' });
});
