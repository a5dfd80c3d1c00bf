import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { get } from "svelte/store";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { effectScope } from "vue";
import { ROOT } from "../support/cli.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { eventually, mockAndClient, openStreams } from "./support.ts";

const examples = codeBlocks("docs/client.md", "js").map((code, index) => [index + 1, code]);

it.each(examples)("example %i of docs/client.md prints what it says, and exits", async (_, input) => {
  const cwd = consumerProject();
  await mockAndClient({ cwd });
  const { stdout } = await execa(process.execPath, ["--input-type=module"], { cwd, input, env: { FORCE_COLOR: "0" } });
  expect(stdout).toBe(/console\.log\(.*\/\/ (.*)/.exec(input)[1]);
});

describe("the store's recipe", () => {
  const [agent, react, vue, svelte] = codeBlocks("docs/client.md", "ts");

  /** Loads a recipe as if in a page whose `/ucl` is the mock. */
  async function load(recipe) {
    const folder = consumerProject("vue", "svelte");
    writeFileSync(join(folder, "agent.ts"), agent);
    writeFileSync(join(folder, "recipe.ts"), recipe);
    const { mock } = await mockAndClient({ scenario: { state: { goal: { text: "Ship" } } } });
    const { fetch } = globalThis;
    vi.stubGlobal("fetch", (path, init) =>
      fetch(`${mock.origin}${path.slice("/ucl".length)}?session=${mock.token}`, init),
    );
    onTestFinished(() => void vi.unstubAllGlobals());
    return { mock, ...(await import(join(folder, "recipe.ts"))) };
  }

  it("for Vue follows the state until its scope ends", async () => {
    const { mock, useAgent } = await load(vue);
    const scope = effectScope();
    const snapshot = scope.run(useAgent);
    await eventually(() => expect(snapshot.value.state?.goal.text).toBe("Ship"));
    scope.stop();
    await eventually(() => expect(openStreams(mock)).toEqual([]));
  });

  it("for Svelte follows the state while it has a subscriber", async () => {
    const { mock, agent } = await load(svelte);
    const unsubscribe = agent.subscribe(() => {});
    await eventually(() => expect(get(agent).state?.goal.text).toBe("Ship"));
    unsubscribe();
    await eventually(() => expect(openStreams(mock)).toEqual([]));
  });

  it("for React is that of the example, which the package test runs", () => {
    const example = readFileSync(join(ROOT, "examples/todo-gui/src/agent.ts"), "utf8");
    expect(example).toContain(react.trim().split("\n").at(-1));
  });
});
