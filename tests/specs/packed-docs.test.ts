import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { execa } from "execa";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";

function linksIn(page) {
  const tokens = new MarkdownIt().parse(readFileSync(`${ROOT}/${page}`, "utf8"), {});
  const links = tokens
    .flatMap(({ children }) => children ?? [])
    .map((one) => one.attrGet("href") ?? one.attrGet("src"));
  const paths = links.filter((link) => link && !/^(\w+:|#)/.test(link));
  return paths.map((link) => posix.join(posix.dirname(page), link.split("#")[0]));
}

test("every link in the packed docs leads to a packed file, and the example is whole", async () => {
  const run = execa({ cwd: ROOT });
  const { stdout } = await run`npm pack --dry-run --json --ignore-scripts`;
  const packed = JSON.parse(stdout.slice(stdout.indexOf("[\n")))[0].files.map(({ path }) => path);
  const isPacked = (target) => packed.some((path) => path === target || path.startsWith(`${target}/`));
  const links = packed.filter((path) => path.endsWith(".md")).flatMap(linksIn);
  expect(links).toContain("fixtures/page-client/index.html");
  const example = ["src/main.tsx", "tests/gui.spec.ts", "index.html"].map((path) => `examples/todo-gui/${path}`);
  expect([...links, ...example].filter((link) => !isPacked(link))).toEqual([]);
});
