import { expect, it, onTestFinished } from "vitest";
import { ucl } from "../../integrations/vite.ts";
import { startVite } from "../integrations/support.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { scratchFolder } from "../support/cli.ts";

it.skipIf(noBrowser)("the inspector opens behind Vite, also with a trailing slash or a query", async () => {
  const { origin } = await startVite("dev", { root: scratchFolder(), plugins: [ucl()] });
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  for (const end of ["", "/", "/?from=bookmark"]) {
    await page.goto(`${origin}/ucl/inspector${end}`);
    expect(await page.title(), end).toBe("UCL mock");
  }
});
