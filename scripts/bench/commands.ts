// How long the commands take, and how large their install is.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { request } from "undici";
import { shellCommand } from "../../harness/text/words.ts";
import { CLI, inEmptyProject, packTarball } from "../project.ts";
import { type Figure, inTurns, MOCK, node, withServer } from "./measure.ts";

const timeOf = (args: string[]) => async () => (await node(...args)).durationMs;

export async function startFigures(): Promise<Figure[]> {
  const firstAnswer = () =>
    withServer(MOCK, async ({ origin, token, spawnedAt }) => {
      await (await request(`${origin}/health?session=${token}`)).body.dump();
      return performance.now() - spawnedAt;
    });
  const [bare = 0, mock = 0, help = 0] = await inTurns(21, timeOf(["-e", "0"]), firstAnswer, timeOf([CLI, "--help"]));
  const beside: Pick<Figure, "unit" | "baseline"> = { unit: "ms", baseline: ["node -e 0", bare] };
  return [
    { what: "Mock, from spawn to first answer", ours: mock, ...beside, target: { times: 6.5 } },
    { what: "--help", ours: help, ...beside, target: { times: 2 } },
  ];
}

const RELEASE = "05bda69";

/** Builds the release from git, with its own dependencies. The build is kept for later runs. */
async function releasedCli(): Promise<string> {
  const root = resolve(".cache", RELEASE);
  const finished = join(root, ".finished");
  if (!existsSync(finished)) {
    rmSync(root, { recursive: true, force: true });
    mkdirSync(root, { recursive: true });
    await execa({ encoding: "buffer" })`git archive ${RELEASE}`.pipe`tar -x -C ${root}`;
    // Its `prepare` script builds it.
    await execa({ cwd: root })`npm ci --no-audit --no-fund`;
    mkdirSync(finished);
  }
  return join(root, "dist/bin/ucl-conformance.js");
}

export async function suiteFigures(): Promise<Figure[]> {
  const released = await releasedCli();
  async function beside(what: string, ...args: string[]): Promise<Figure> {
    const [theirs = 0, ours = 0] = await inTurns(5, timeOf([released, ...args]), timeOf([CLI, ...args]));
    return { what, ours, unit: "ms", baseline: [RELEASE, theirs], target: { times: 0.8 } };
  }
  return withServer(MOCK, async ({ folder }) => {
    const [cwd, start] = [join(folder, "started"), shellCommand([process.execPath, CLI, "mock", "--cwd", "."])];
    mkdirSync(cwd);
    return [
      await beside("core and invoke on one mock", folder, "--only", "core,invoke", "--strict"),
      await beside("A default run with --start", "--start", start, "--cwd", cwd, "--strict"),
    ];
  });
}

/** What the files take on disk, in whole blocks, as `du` counts it. */
function megabytesOf(folder: string): number {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return entries.reduce((bytes, entry) => bytes + lstatSync(join(folder, entry)).blocks * 512, 0) / 1e6;
}

export function installFigures(): Promise<Figure[]> {
  return inEmptyProject(async ({ folder, install }) => {
    await install(await packTarball(folder));
    const [ours, development] = [megabytesOf(join(folder, "node_modules")), megabytesOf("node_modules")];
    return [
      {
        what: "Production install",
        ours,
        unit: "MB",
        baseline: ["development install", development],
        target: { most: 22 },
      },
    ];
  });
}
