import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { CHROMIUM_ARGS } from "../../harness/client/subjects/browser.ts";

export function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => existsSync(path));
}

export const executablePath = process.env.CHROMIUM ?? onPath("chromium", "chromium-browser", "google-chrome");

/** Browser tests are skipped on a machine with no Chromium, except in our CI, where they then fail. */
export const noBrowser = !executablePath && !process.env.UCL_REQUIRE_BROWSER;

export function launchBrowser() {
  if (!executablePath) throw new Error("No Chromium on PATH. Install it, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: [...CHROMIUM_ARGS, "--disable-quic"] });
}
