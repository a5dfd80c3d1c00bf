// Playwright needs a Firefox of its own making. Puppeteer drives a stock one, by WebDriver BiDi.
import { launch } from "puppeteer-core";
import { onPath } from "./browser.ts";

const executablePath = process.env.FIREFOX ?? onPath("firefox-esr", "firefox");

/** As with Chromium, only our CI insists on it. */
export const noFirefox = !executablePath && !process.env.UCL_REQUIRE_BROWSER;

export function launchFirefox() {
  if (!executablePath) throw new Error("No Firefox on PATH. Install it, or set FIREFOX to its path.");
  return launch({ browser: "firefox", executablePath, timeout: 80_000, defaultViewport: { width: 1024, height: 720 } });
}
