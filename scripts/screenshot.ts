// Retakes docs/inspector.png, or writes the file that is named. It needs a build and Chromium.
import { execa } from "execa";
import { createClient } from "../client/index.ts";
import { startMock } from "../mock-server/index.ts";
import { launchBrowser } from "../tests/support/browser.ts";

const PACKED = "docs/inspector.png";
const [path = PACKED] = process.argv.slice(2);
const browser = await launchBrowser();
const mock = await startMock({ seed: 1, scenario: "approvals" });
const gui = createClient({ url: mock.url });
const stop = new AbortController();
const expected = () => {};

async function approved(call: Promise<unknown>) {
  mock.decide((await mock.nextApproval()).id, { allow: true });
  await call;
}

try {
  await gui.health();
  void gui.followState({ signal: stop.signal, onState: expected });
  await mock.waitFor({ path: "/state" });
  await gui.tools();
  await approved(gui.invoke("todo", { action: "update", id: "1", status: "completed" }));
  await gui.invoke("plan-update", {}).catch(expected);
  await gui.invoke("plan-status");
  gui.invoke("teammate", { tasks: [{ prompt: "Review the write queue" }] }).catch(expected);

  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.5 });
  await page.goto(mock.control.url);
  await page.getByRole("button", { name: "Allow" }).waitFor();
  await page.getByRole("option", { name: "POST /tools/todo" }).click();
  await page.screenshot({ path });
  // That one is part of every install, so it needs pngquant too.
  if (path === PACKED) await execa`pngquant --speed 1 --strip --force --output ${path} 64 ${path}`;
} finally {
  stop.abort();
  await browser.close();
  await mock.close();
}
