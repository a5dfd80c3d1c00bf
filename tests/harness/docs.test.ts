import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaNode } from "execa";
import { describe, expect, test } from "vitest";
import { startMock } from "../../mock-server/index.ts";
import { discoveryProblems } from "../../specs/protocol/discovery.ts";
import { cli, ROOT, scratchFolder } from "../support/cli.ts";
import { command } from "../support/command.ts";
import { codeBlocks, consumerProject } from "../support/docs.ts";
import { paste } from "../support/paste.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const withFewChecks = (block) => block.replaceAll("\n", " --only health.shape,invoke.result-shape,shutdown.exits\n");

function runModule(source) {
  const cwd = consumerProject();
  writeFileSync(join(cwd, "example.js"), source);
  return execaNode("example.js", { cwd });
}

test.for(PAGES)("every link in %s leads to a file and a heading", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, path))) return true;
    const slugs = anchor
      ? read(path)
          .match(/^#+ .*/gm)
          .map((line) =>
            line
              .replace(/^#+ /, "")
              .toLowerCase()
              .replace(/[^\w -]/g, "")
              .replaceAll(" ", "-"),
          )
      : [];
    return anchor && !slugs.includes(anchor);
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("demo tests the mock in every profile", async () => {
  const cwd = scratchFolder();
  const { exitCode, stdout } = await cli(["demo", "--strict", "--require", "core,invoke,lifecycle,conversation"], {
    cwd,
  });
  expect(exitCode, stdout).toBe(0);
  expect(stdout).toContain("conforms");
  expect(readdirSync(cwd)).toEqual([]);
});

test("list and explain show the requirements", async () => {
  expect((await command(["list"])).stdout).toMatch(/^auth\.wrong-token +MUST +core +On every route/m);
  expect(JSON.parse((await command(["list", "health.*", "--json"])).stdout).map(({ id }) => id)).toEqual([
    "health.shape",
    "health.session-id",
    "health.after-use",
  ]);
  expect((await command(["explain", "body.oversize"])).stdout).toMatch(
    /SHOULD.*Source: +measured.*Checked: Sends one byte too many.*resets/s,
  );
  expect(await command(["explain", "body.oversized"])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("body.oversize?"),
  });
});

describe.skipIf(process.platform === "win32")("the guide for sidecar authors", () => {
  const [targets, probe, start] = codeBlocks("docs/sidecars.md", "sh");

  test("has targets and a probe that work", async ({ onTestFinished }) => {
    const cwd = scratchFolder();
    const mock = await startMock({ cwd });
    onTestFinished(() => mock.close());
    const { exitCode, all } = await paste(withFewChecks(targets + probe), {
      cwd,
      env: { PORT: mock.port, TOKEN: mock.token },
    });
    expect(exitCode, all).toBe(0);
  });

  test("has a --start command that works", async () => {
    const cwd = scratchFolder();
    cpSync(join(ROOT, "fixtures/python-sidecar"), cwd, { recursive: true });
    const { exitCode, all } = await paste(withFewChecks(start), { cwd });
    expect(exitCode, all).toBe(0);
  });

  test("adds the fixture tools to a sidecar", async () => {
    const sidecar = "const sidecar = { tools: [], state: new Map(), pushEvent: console.log };";
    const use = `await sidecar.tools.find(({ name }) => name.endsWith("set-state")).execute("1", { subsystem: "goal", value: 5 });
      console.log(sidecar.tools.length, sidecar.state.get("goal"), (await sidecar.gateway.authorize("conformance-denied", {})).block);`;
    const { stdout } = await runModule([sidecar, codeBlocks("docs/sidecars.md", "ts")[0], use].join("\n"));
    expect(stdout).toMatch(/^state\.changed .*\n10 5 true$/s);
  });
});

test("the library's examples run", async () => {
  const [checks, schemas] = codeBlocks("docs/library.md", "js");
  expect((await runModule(checks)).stdout).toContain("pass auth.bearer");
  expect((await runModule(schemas)).stdout).toBe("$.result.subtype");
});

test("the spec's discovery file is valid", () => {
  expect(discoveryProblems(JSON.parse(codeBlocks("docs/spec.md", "json")[0]))).toEqual([]);
});

test("the architecture page quotes a real check and a real fault", () => {
  const squeeze = (text) => text.replace(/\s+/g, "");
  const source = squeeze(read("harness/sidecar/checks/cancel.ts") + read("tests/subjects/faulty-sidecars/cancel.ts"));
  const quoted = [...read("docs/architecture.md").matchAll(/```ts\n(.*?)```/gs)].map(([, block]) => squeeze(block));
  expect(quoted).toHaveLength(2);
  for (const block of quoted) expect(source).toContain(block);
});
