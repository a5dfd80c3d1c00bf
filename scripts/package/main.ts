// Installs the tarball of the last build, and the git URL of the last commit, as a user would, and uses each.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import manifest from "../../package.json" with { type: "json" };
import { inEmptyProject, type Project, packTarball, whileServing } from "../project.ts";
import { testExample } from "./example.ts";
import { testInJest } from "./jest.ts";
import { importsOf, SAMPLES } from "./samples.ts";
import { findGo, pathWithNewestTools } from "./toolchains.ts";

const USERS_TOOLS = (["vitest", "vite", "@playwright/test", "typescript", "@types/node"] as const).map(
  (name) => `${name}@${manifest.devDependencies[name]}`,
);

/** Enough to load all that the suite and the mock need. */
const SOME_CHECKS = "health.*,tools.*,invoke.result-shape";

async function step(name: string, action: () => Promise<unknown>): Promise<void> {
  await action();
  console.log(`ok  ${name}`);
}

function useMock(folder: string): Promise<void> {
  const cli = join(folder, "node_modules/ucl-conformance", manifest.bin["ucl-conformance"]);
  const mock = execa(process.execPath, [cli, "mock", "scenario.ts"], { cwd: folder, timeout: 60_000 });
  return whileServing(mock, /(?<=Inspector +)http:\S+?(?=\/\?)/, async (inspector) => {
    const { port, token } = JSON.parse(readFileSync(join(folder, ".workflow/gui.json"), "utf8"));
    const body = JSON.stringify({ token, args: { name: "you" } });
    const greeting = await fetch(`http://127.0.0.1:${port}/tools/greet`, { method: "POST", body });
    assert.match(await greeting.text(), /Hello, you/);
    assert.match(await (await fetch(`${inspector}/?session=${token}`)).text(), /<script/);
  });
}

/** Builds the Go example from the installed package, and runs the installed gate on it. */
async function testGoSidecar(go: string, folder: string): Promise<void> {
  const cwd = join(folder, "node_modules/ucl-conformance/fixtures/go-sidecar");
  await execa({ cwd, env: { CGO_ENABLED: "0" } })`${go} build -buildvcs=false -o ${join(folder, "sidecar")} .`;
  const flags = ["--heartbeat", "200", "--strict", "--require", "core,invoke,lifecycle,conversation"];
  await execa({ cwd: folder })`npx --no -- ucl-conformance --start ${"./sidecar --heartbeat 200"} ${flags}`;
}

async function use(source: string, { folder, install }: Project): Promise<void> {
  // `--no` keeps npx from fetching a package of that name if the install were broken.
  const npx = (...args: string[]) => execa("npx", ["--no", "--", ...args], { cwd: folder });
  await step("install, without vitest or TypeScript", async () => {
    await install(source);
    for (const name of ["vitest", "typescript"])
      assert.ok(!existsSync(join(folder, "node_modules", name)), `${name} was installed`);
  });
  const files = { ...SAMPLES, "entries.ts": importsOf(Object.keys(manifest.exports)) };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  await step("demo", () => npx("ucl-conformance", "demo", "--strict"));
  await step("mock, with a TS scenario and its inspector", () => useMock(folder));
  await step("reducer", () => npx("ucl-conformance", "reducer", "reducer.ts", "--strict"));
  await install("--save-dev", ...USERS_TOOLS);
  await step("the vitest entry", () => npx("vitest", "run"));
  await step("the types of every entry", () => npx("tsc"));
  await step("both mocks in Jest", () => testInJest({ folder, install }));
}

/** Installs with one of the README's commands, and sees that all of the package is there and runs. */
function installWith([manager = "", ...args]: string[], PATH = process.env.PATH): Promise<void> {
  return inEmptyProject(async ({ folder }) => {
    const run = execa({ cwd: folder, env: { PATH } });
    const { stdout: version } = await run`${manager} --version`;
    await step(`${manager} ${version}: ${args.join(" ")}`, async () => {
      await run`${manager} ${args}`;
      for (const path of Object.values(manifest.exports).filter((path) => path.endsWith(".js"))) {
        for (const file of [path, path.replace(/js$/, "d.ts")]) {
          assert.ok(existsSync(join(folder, "node_modules/ucl-conformance", file)), `${file} is missing`);
        }
      }
      await run`${join(folder, "node_modules/.bin/ucl-conformance")} demo --only ${SOME_CHECKS} --strict`;
    });
  });
}

await inEmptyProject(async (project) => {
  const tarball = await packTarball(project.folder);
  const run = execa({ preferLocal: true });
  await step("publint", () => run`publint run ${tarball} --strict`);
  await step("are the types wrong", () => run`attw ${tarball} --profile esm-only`);
  await use(tarball, project);
  const go = await findGo(project.folder);
  if (go) await step("the sidecar in Go", () => testGoSidecar(go, project.folder));
  else console.log("not run  the sidecar in Go, which needs Go 1.24 or micromamba");
  await step("the example", () => testExample(tarball));

  await inEmptyProject(async ({ folder }) => {
    const newest = await pathWithNewestTools(folder);
    if (newest) {
      await installWith(["npm", "install", "--save-dev", tarball], newest);
      await installWith(["pnpm", "add", "--save-dev", tarball], newest);
    } else console.log("not run  the newest npm and pnpm, which need Node 24 or micromamba");
    const gitUrl = `git+${pathToFileURL(process.cwd())}`;
    await installWith(["npm", "install", "--save-dev", "--allow-git=root", gitUrl], newest);
  });
});
