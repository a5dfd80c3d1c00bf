// The tools that the package test needs beyond Node, taken from conda-forge where the machine lacks them.
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";

/** The newest npm does not run on the oldest Node that we support. */
const NODE_FOR_NPM = 24;

/** Installs a package under `folder`, and gives the folder of its programs. Without micromamba it gives nothing. */
async function fromCondaForge(name: string, folder: string): Promise<string | undefined> {
  if ((await execa({ reject: false })`micromamba --version`).failed) return undefined;
  await execa`micromamba create --yes --prefix ${join(folder, "conda")} --channel conda-forge ${name}`;
  return join(folder, "conda/bin");
}

/** Gives the Go on the `PATH` if it can build the example, or else conda-forge's. */
export async function findGo(folder: string): Promise<string | undefined> {
  const env = { GOTOOLCHAIN: "local" };
  if (!(await execa({ cwd: "fixtures/go-sidecar", env, reject: false })`go list`).failed) return "go";
  const programs = await fromCondaForge("go-nocgo", folder);
  return programs && join(programs, "go");
}

/** Installs the newest npm and pnpm, and gives a `PATH` with them and a Node for them, if such a Node can be had. */
export async function pathWithNewestTools(folder: string): Promise<string | undefined> {
  const isNew = Number.parseInt(process.versions.node, 10) >= NODE_FOR_NPM;
  const node = isNew ? dirname(process.execPath) : await fromCondaForge(`nodejs>=${NODE_FOR_NPM}`, folder);
  if (!node) return undefined;
  const PATH = [join(folder, "node_modules/.bin"), node, process.env.PATH].join(delimiter);
  await execa({ cwd: folder, env: { PATH } })`npm install --no-audit --no-fund npm@latest pnpm@latest`;
  return PATH;
}
