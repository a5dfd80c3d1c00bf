import type { Browser, Page } from "playwright-core";
import { messageOf } from "../../../specs/user-error.ts";
import { clip } from "../../runner/outcomes.ts";
import { REAL_TIME } from "../../runner/time.ts";
import { screenshotWithout } from "./screenshot.ts";
import type { Absence, Address, Client, Launch, Need, Subject } from "./subject.ts";

const PAGES_AT_ONCE = 6;
const LOOK_EVERY_MS = 80;
/** A page that is stuck in a loop answers the browser no more. */
const BROWSER_MS = 10_000;
const KEPT_ERRORS = 5;

export const URL_MARK = /\{url\}|%7Burl%7D/i;

/** The events with which a browser leaves a tab, and those with which it comes back. */
const ABSENCES: Record<Absence, [string[], string[]]> = {
  hidden: [
    ["blur", "visibilitychange"],
    ["visibilitychange", "focus"],
  ],
  frozen: [
    ["blur", "visibilitychange", "freeze"],
    ["resume", "visibilitychange", "focus"],
  ],
  cached: [
    ["pagehide", "visibilitychange", "freeze"],
    ["resume", "visibilitychange", "pageshow"],
  ],
};

/** Runs in the page. Playwright keeps every tab in the foreground, so the page is told what a browser would tell it. */
const TELL_TAB = `((names) => {
  for (const name of names) {
    if (name === "visibilitychange") {
      const hidden = !document.hidden;
      const values = { hidden, visibilityState: hidden ? "hidden" : "visible", hasFocus: () => !hidden };
      for (const key in values) Object.defineProperty(document, key, { value: values[key], configurable: true });
    }
    if (name.startsWith("page")) dispatchEvent(new PageTransitionEvent(name, { persisted: true }));
    else (name === "blur" || name === "focus" ? window : document).dispatchEvent(new Event(name, { bubbles: true }));
  }
})`;

/** It has yet to be seen what the page shows. */
export function pageSubject(
  browser: Browser,
  url: string,
  address: Address | undefined,
  loadTimeoutMs: number,
): Subject {
  const discovers = address?.project && !address.port && !URL_MARK.test(url);
  const urlFor = (sidecar: string) => url.split(URL_MARK).join(encodeURIComponent(sidecar));
  return {
    has: new Set<Need>(discovers ? ["page", "discovery"] : ["page"]),
    atOnce: address ? 1 : PAGES_AT_ONCE,
    address,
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

  async function watch(): Promise<void> {
    while (!launch.signal.aborted) {
      const text = await visibleText(page);
      if (text !== undefined) launch.show(text);
      await REAL_TIME.pause(LOOK_EVERY_MS);
    }
  }

  async function load(): Promise<void> {
    await page.goto(url, { waitUntil: "commit", timeout });
    void watch();
    // A page can do its work though one of its files never arrives.
    await page.waitForLoadState("domcontentloaded", { timeout }).catch(() => {});
  }

  async function tell(events: string[]): Promise<void> {
    const script = `${TELL_TAB}(${JSON.stringify(events)})`;
    await REAL_TIME.within(BROWSER_MS, Promise.allSettled(page.frames().map((frame) => frame.evaluate(script))));
  }

  return {
    startMs: elapsed(),
    send: () => load().catch((error) => launch.end(`The page did not load: ${messageOf(error).split("\n")[0]}`)),
    async leave(how) {
      const [leaving, returning] = ABSENCES[how];
      await tell(leaving);
      return () => tell(returning);
    },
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
