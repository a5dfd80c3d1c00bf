import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { noBrowser } from "../support/browser.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { codeBlocks } from "../support/docs.ts";
import { WAIT } from "./support.ts";

describe("docs/inspector.md", () => {
  it("has a command that serves the page", async () => {
    // A free port stands in for the one in the text.
    const [, ...args] = codeBlocks("docs/inspector.md", "sh")[0].replace("4401", "0").trim().split(" ");
    const mock = cli(args, { cwd: scratchFolder() });
    onTestFinished(() => mock.kill() && mock);
    let output = "";
    mock.all.on("data", (text) => {
      output += text;
    });
    const link = /inspector\W+(http:\/\/127\.0\.0\.1:\d+)/i;
    await expect.poll(() => output, WAIT).toMatch(link);
    const page = await fetch(`${link.exec(output)[1]}/?session=dev`);
    expect(await page.text()).toContain("<title>UCL mock</title>");
  });

  it("names source files that exist", () => {
    const rows = readFileSync(join(ROOT, "docs/inspector.md"), "utf8").matchAll(/^\| `(\S+\.tsx?)`/gm);
    const files = [...rows].map(([, file]) => file);
    expect(files.filter((file) => existsSync(join(ROOT, "mock-server/inspector", file)))).toHaveLength(6);
  });

  it.skipIf(noBrowser)("has a script that retakes its picture", async () => {
    const picture = join(scratchFolder(), "picture.png");
    await execa("jiti", ["scripts/screenshot.ts", picture], { cwd: ROOT, preferLocal: true });
    expect(readFileSync(picture).subarray(1, 4).toString()).toBe("PNG");
  });
});
