import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";
import { messageOf, UserError } from "../../../specs/user-error.ts";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const GET_A_BROWSER =
  'Install Chromium or Chrome, run "npx playwright-core install chromium", or set CHROMIUM to the path of one.';

/**
 * The first three would start pages of Chromium's own for each new context, at thrice the cost of ours. The flag takes
 * the place of Playwright's, so the others are those of its list that change a page or reach the network.
 */
const UNWANTED = `WebUIOmniboxPopup WebUIOmniboxAimPopup SpareRendererForSitePerProcess HttpsUpgrades PaintHolding
  HttpsFirstBalancedModeAutoEnable ThirdPartyStoragePartitioning Translate MediaRouter OptimizationHints
  NetworkTimeServiceQuerying DestroyProfileOnBrowserClose`;
export const CHROMIUM_ARGS = ["--disable-gpu", `--disable-features=${UNWANTED.split(/\s+/).join()}`];

/** The Chromium that `CHROMIUM` names, else one on the `PATH`, else Playwright's own, else an installed Chrome. */
export async function launchChromium(): Promise<Browser> {
  const { chromium } = await import("playwright-core").catch((error) => {
    const cause = error?.code === "ERR_MODULE_NOT_FOUND" ? "is not installed" : `did not load (${messageOf(error)})`;
    throw new UserError(
      `--page needs the package playwright-core, which ${cause}.`,
      'Run "npm install --save-dev playwright-core".',
    );
  });
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  const executablePath =
    process.env.CHROMIUM || [...onPath, chromium.executablePath()].find((path) => existsSync(path));
  const which = executablePath ? { executablePath } : { channel: "chrome" };
  // The run closes the browser itself, also when it is interrupted.
  const signals = { handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false };
  return chromium.launch({ ...which, ...signals, args: CHROMIUM_ARGS }).catch((error) => {
    const problem = executablePath
      ? `${executablePath} did not start: ${messageOf(error).split("\n")[0]}`
      : "none was found.";
    throw new UserError(`--page needs Chromium, and ${problem}`, GET_A_BROWSER);
  });
}
