import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { startVite } from "./support.ts";

const ofExample = (path) => readFileSync(join(ROOT, "examples/todo-gui", path), "utf8");

it("the guide's Vite configuration serves its scenario", async () => {
  const root = consumerProject();
  const configFile = join(root, "vite.config.js");
  writeFileSync(configFile, codeBlocks("docs/mock.md", "js")[0]);
  writeFileSync(join(root, "app.yaml"), "state: { goal: Ship }");
  const { origin } = await startVite("dev", { root, configFile });
  expect(await (await fetch(`${origin}/ucl/state/goal`)).json()).toEqual({ ok: true, result: { goal: "Ship" } });
});

it.each(codeBlocks("docs/mock.md", "ts").map((block) => /^\/\/ (\S+)\n(.*)/s.exec(block).slice(1)))(
  "the guide's %s is from the example, which the package test runs",
  (path, code) => expect(ofExample(path)).toContain(code),
);

it("the example has at most ten lines of glue", () => {
  const glue = `${ofExample("src/agent.ts")}${ofExample("vite.config.ts")}`;
  expect(glue.split("\n").filter((line) => line && !line.startsWith("//")).length).toBeLessThanOrEqual(10);
});
