import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { screenshotWithout } from "../../harness/client/subjects/screenshot.ts";
import { checkClient } from "../../harness/index.ts";
import { Secrets } from "../../harness/runner/secrets.ts";
import { changed, PAGE_DEFECTS, PAGE_STYLES } from "../subjects/pages.ts";
import { launchBrowser, noBrowser } from "../support/browser.ts";
import { cli, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { variant } from "../support/sidecars.ts";

const pages = new Map();
const server = createServer((request, response) => {
  response.setHeader("content-type", "text/html").end(pages.get(request.url.split("?")[0])?.());
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close());

function served(html) {
  const path = `/${pages.size}`;
  pages.set(path, html);
  return `http://localhost:${server.address().port}${path}`;
}

const withUrl = (...replacements) => `${served(() => changed(...replacements))}?sidecar={url}`;
const OWN_ADDRESS = 'new URLSearchParams(location.search).get("sidecar")';
/** How many checks of each area a page can show. */
const PAGE_CHECKS = { sse: 11, reconnect: 7, resume: 3, sync: 16, transcript: 6 };
const idsWith = (wanted, { checks }) => checks.filter(({ status }) => status === wanted).map(({ id }) => id);

describe.skipIf(noBrowser)("in Chromium", () => {
  // Each run has a browser of its own. A test that vitest holds back has not begun, so the wait is not its time.
  beforeAll(() => vi.setConfig({ maxConcurrency: 4 }));

  // One area a test: a whole run is nearly a minute of a core's work, and this file has only a share of one.
  test.for(Object.entries(PAGE_CHECKS))("the plain page with EventSource passes %s.*", async ([area, count]) => {
    const { checks, filteredOut } = await checkClient({ page: withUrl() }, { strict: true, only: [`${area}.*`] });
    const needsCwd = { id: "sync.new-address", message: "It needs a GUI that finds the sidecar through --cwd." };
    const remarked = checks.filter(({ status, message }) => status !== "pass" || message);
    expect(remarked).toMatchObject(area === "sync" ? [needsCwd] : []);
    // What only a driver can run is neither in the report nor counted as left out.
    const total = Object.values(PAGE_CHECKS).reduce((sum, more) => sum + more);
    expect([checks.length, filteredOut]).toEqual([count, total - count]);
  });

  test.concurrent.for(PAGE_DEFECTS)("$id fails a page that $does", async ({ id, reason, edits }, { expect }) => {
    const { checks } = await checkClient({ page: withUrl(...edits) }, { only: [id] });
    expect(checks).toMatchObject([{ status: "fail", message: expect.stringMatching(reason) }]);
  });

  test.concurrent.for(PAGE_STYLES)("a page that $does conforms", async ({ only, edits }, { expect }) => {
    const { checks } = await checkClient({ page: withUrl(...edits) }, { only });
    expect(checks.filter(({ status }) => status !== "pass")).toEqual([]);
  });

  test("what a page never shows is not judged, and the report says so", async () => {
    const page = withUrl(['plan?.text ?? ""', '""'], ['show("chat"', 'console.log("chat"']);
    const { exitCode, stdout } = await command(["client", "--page", page, "--only", "sync.follows,transcript.fold"]);
    expect(stdout).toMatch(/Not judged in the state, since the page does not\s+show it: plan\./);
    expect(stdout).toContain("1 not run: The page does not show the conversation.");
    expect(exitCode).toBe(0);
  });

  test("a page that writes subjects as HTML fails, with a screenshot in the HTML report", async () => {
    const html = join(scratchFolder(), "report.html");
    const page = withUrl(["textContent:", "innerHTML:"]);
    const { exitCode, stdout } = await command([
      "client",
      "--page",
      page,
      "--only",
      "sync.markup",
      "--timeout",
      "1",
      "--html",
      html,
    ]);
    expect(stdout).toMatch(/The page does not show "<b>\d+" as the text that it is/);
    expect(exitCode).toBe(1);
    expect(readFileSync(html, "utf8")).toContain("data:image/png;base64,iVBOR");
  });

  test("a page that keeps old todos in sight fails, and one that hides them does not", async () => {
    const keeping = withUrl(["replaceChildren", "append"]);
    const [result] = (await checkClient({ page: keeping }, { only: ["sync.follows"], timeoutMs: 1 })).checks;
    expect(result.message).toMatch(/^The page still shows "Task \d+" after a change/);

    const inShadow = `const host = document.getElementById(id), list = host.shadowRoot ?? host.attachShadow({ mode: "open" });
      for (const item of list.children) item.hidden = true;
      for (const item of lines) item.style.textTransform = "uppercase";
      list.append(`;
    const hiding = withUrl(["document.getElementById(id).replaceChildren(", inShadow]);
    expect((await checkClient({ page: hiding }, { only: ["sync.follows"] })).verdict).toBe("conforms");
  });

  test("a page that shows nothing cannot be tested", async () => {
    const page = withUrl(["let isStale", 'fetch(route("/health")); throw new Error("no root element"); let isStale']);
    const error = await checkClient({ page }, { timeoutMs: 1 }).catch((error) => error);
    expect(error.message).toMatch(/cannot be tested. It shows no todo, goal, plan or turn.*no root element/s);
    expect(error.hint).toContain('has to show the "subject"');
  });

  test("a GUI can find the sidecar through --cwd, which is left as it was", async () => {
    const cwd = scratchFolder();
    const file = join(cwd, ".workflow/gui.json");
    const page = served(() => changed([OWN_ADDRESS, JSON.stringify(JSON.parse(readFileSync(file, "utf8")).url)]));
    const report = await checkClient({ page, cwd }, { only: ["sync.follows", "sync.restart"] });
    expect(idsWith("pass", report)).toEqual(["sync.follows", "sync.restart"]);
    expect(readdirSync(cwd)).toEqual([]);
  });

  /** A page that follows the discovery file in a folder with a stale one. `onLoad` runs each time that it is served. */
  function pageIn(cwd, onLoad) {
    const file = join(cwd, ".workflow/gui.json");
    mkdirSync(join(cwd, ".workflow"));
    writeFileSync(file, '{"token":"stale"}');
    return served(() => {
      onLoad(file);
      return changed([OWN_ADDRESS, JSON.stringify(JSON.parse(readFileSync(file, "utf8")).url)]);
    });
  }

  test("an agent that starts during the run keeps its file, and the page is not blamed", async () => {
    const cwd = scratchFolder();
    const theirs = readFileSync((await variant()).discoveryPath, "utf8");
    const page = pageIn(cwd, (file) => writeFileSync(file, theirs));
    const running = checkClient(
      { page, cwd },
      { only: ["sync.follows", "sync.restart"], startTimeoutMs: 1000, timeoutMs: 1 },
    );
    await expect(running).rejects.toThrow("Another program changed");
    expect(readFileSync(join(cwd, ".workflow/gui.json"), "utf8")).toBe(theirs);
  });

  test("no copy of an earlier file is kept, which a kill would leave behind", async () => {
    const [cwd, seen] = [scratchFolder(), []];
    const page = pageIn(cwd, () => seen.push(...readdirSync(join(cwd, ".workflow"))));
    await checkClient({ page, cwd }, { only: ["sync.follows"] });
    expect([...new Set(seen)]).toEqual(["gui.json"]);
  });

  test("the screenshot is the same whatever the token, wherever the page shows that", async () => {
    const html = `<p></p><p></p><input size=60><div></div><iframe></iframe><canvas></canvas><script>
      const url = ${OWN_ADDRESS}, token = new URL(url).searchParams.get("session");
      const [plain, split, field, host, frame, canvas] = document.body.children;
      host.attachShadow({ mode: "open" });
      setInterval(() => {
        plain.textContent = host.shadowRoot.textContent = frame.contentDocument.body.textContent = "At " + token;
        split.innerHTML = [...token].map((mark) => "<b>" + mark + "</b>").join("");
        field.value = token;
        canvas.getContext("2d").fillText(token, 0, 20);
      }, 5);
    </script>`;
    const page = served(() => html);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    async function pictureWith(token, hidden = token) {
      const [tab, secrets] = [await browser.newPage(), new Secrets()];
      await tab.goto(`${page}?sidecar=${encodeURIComponent(`${page}?session=${token}`)}`);
      await tab.getByText(token).first().waitFor();
      secrets.add(hidden);
      return screenshotWithout(secrets, tab);
    }
    const [one, other] = ["0f8fad5b-d9cb-469f", "7c9e6679-7425-40de"];
    const picture = await pictureWith(one);
    expect(picture).toMatch(/^iVBOR/);
    expect(await pictureWith(other)).toBe(picture);
    expect(await pictureWith(other, one)).not.toBe(picture);
  });

  test("a GUI can find the sidecar at --port with --token, which no output holds", async () => {
    const free = createServer().listen(0, "127.0.0.1");
    await once(free, "listening");
    const { port } = free.address();
    const target = {
      page: served(() =>
        changed([OWN_ADDRESS, `"http://127.0.0.1:${port}/?session=s3cret-word"`], ["todos ?? []", "todos"]),
      ),
      port,
      token: "s3cret-word",
    };
    await expect(checkClient(target)).rejects.toThrow(`Cannot listen on port ${port}`);
    await once(free.close(), "close");
    const report = await checkClient(target, { only: ["sync.values"], timeoutMs: 1 });
    expect(report.checks[0].breaches.map(({ scope }) => scope)).toEqual(["null"]);
    expect(JSON.stringify(report)).not.toContain("s3cret");
  });
});

test("the discovery file of a running sidecar is left alone, and so is a stale one if the run cannot begin", async () => {
  const cwd = scratchFolder();
  const file = join(cwd, ".workflow/gui.json");
  mkdirSync(join(cwd, ".workflow"));
  writeFileSync(file, JSON.stringify({ pid: process.pid }));
  await expect(checkClient({ page: "http://localhost/", cwd })).rejects.toThrow("belongs to a sidecar that is running");

  writeFileSync(file, "stale");
  const { exitCode, stderr } = await cli(["client", "--page", "http://localhost/", "--cwd", cwd], {
    env: { CHROMIUM: join(cwd, "absent") },
  });
  expect(stderr).toMatch(/--page needs Chromium.*npx playwright-core install chromium/s);
  expect(exitCode).toBe(2);
  expect(existsSync(file) && readFileSync(file, "utf8")).toBe("stale");
});

test.each([
  [{ page: "localhost:5173" }, "must be a URL"],
  [{ page: "http://localhost:5173/" }, "no way to find"],
  [{ page: "http://localhost:5173/", port: 4100 }, "no way to find"],
  [{ page: "http://localhost:5173/", cwd: "absent" }, "is not a folder"],
])("%j is refused", (target, message) => expect(checkClient(target)).rejects.toThrow(message));

test("checks that no page can run are refused before a browser starts", async () => {
  const running = checkClient({ page: "http://localhost/{url}" }, { only: ["call.*"] });
  await expect(running).rejects.toMatchObject({ hint: expect.stringContaining("use --exec") });
});
