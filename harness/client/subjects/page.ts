import type { Browser, Page } from "playwright-core";
import { messageOf } from "../../../specs/user-error.ts";
import { clip } from "../../runner/outcomes.ts";
import { REAL_TIME } from "../../runner/time.ts";
import { screenshotWithout } from "./screenshot.ts";
import type { Client, Launch, Need, Place, Subject } from "./subject.ts";

const PAGES_AT_ONCE = 6;
const LOOK_EVERY_MS = 80;
/** A page that is stuck in a loop answers the browser no more. */
const BROWSER_MS = 10_000;
const KEPT_ERRORS = 5;

export const URL_MARK = /\{url\}|%7Burl%7D/i;

export function pageSubject(browser: Browser, url: string, place: Place | undefined, loadTimeoutMs: number): Subject {
  const discovers = place?.project && !place.port && !URL_MARK.test(url);
  const urlFor = (sidecar: string) => url.split(URL_MARK).join(encodeURIComponent(sidecar));
  return {
    has: new Set<Need>(discovers ? ["page", "state", "discovery"] : ["page", "state"]),
    atOnce: place ? 1 : PAGES_AT_ONCE,
    place,
    start: (launch) => opened(browser, urlFor(launch.url), launch, loadTimeoutMs),
  };
}

async function opened(browser: Browser, url: string, launch: Launch, timeout: number): Promise<Client> {
  const elapsed = REAL_TIME.stopwatch();
  // A context of its own, so that no story finds what another left in the page's storage.
  const context = await browser.newContext({ ignoreHTTPSErrors: true, viewport: { width: 1280, height: 800 } });
  const page = await context.newPage();
  let errors: string[] = [];
  function log(text: string): void {
    errors = [...errors, `| ${clip(text, 300)}`].slice(-KEPT_ERRORS);
  }
  page.on("pageerror", (error) => log(error.message));
  page.on("console", (message) => message.type() === "error" && log(message.text()));
  page.on("crash", () => launch.end("The page crashed."));

  async function follow(): Promise<void> {
    await page.goto(url, { waitUntil: "commit", timeout });
    while (!launch.signal.aborted) {
      const text = await visibleText(page);
      if (text !== undefined) launch.show(text);
      await REAL_TIME.pause(LOOK_EVERY_MS);
    }
  }

  return {
    startMs: elapsed(),
    send: () => void follow().catch((error) => launch.end(`The page did not load: ${messageOf(error).split("\n")[0]}`)),
    async evidence(secrets) {
      const screenshot = await REAL_TIME.within(BROWSER_MS, screenshotWithout(secrets, page));
      const log = errors.length > 0 ? `Errors in the page's console:\n${errors.join("\n")}` : undefined;
      return { log, screenshot };
    },
    stop: () =>
      REAL_TIME.within(
        BROWSER_MS,
        context.close().catch(() => {}),
      ),
  };
}

/** Runs in the page. `innerText` leaves out shadow trees and the values of fields. */
const TEXT_OF_FRAME = `(function textIn(root) {
  const isShown = (element) => element.checkVisibility() || getComputedStyle(element).display === "contents";
  const textOf = (node) => node instanceof Text ? node.data : node instanceof Element && isShown(node) ? node.innerText : "";
  const hosts = [...root.querySelectorAll("*")].filter((element) => element.shadowRoot);
  return [
    ...(root === document ? [document.body] : [...root.childNodes]).map(textOf),
    ...[...root.querySelectorAll("input, textarea")].filter(isShown).map((field) => field.value),
    ...hosts.filter(isShown).map((host) => textIn(host.shadowRoot)),
  ].join("\\n");
})(document)`;

/** `undefined` while the page is between two documents. */
async function visibleText(page: Page): Promise<string | undefined> {
  const texts = await Promise.all(
    page.frames().map((frame) => frame.evaluate<string>(TEXT_OF_FRAME).catch(() => undefined)),
  );
  return texts[0] === undefined ? undefined : texts.join("\n");
}
