import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import type { Project } from "./install.ts";

/** The newest npm does not run on the oldest Node that we support. */
const NODE_FOR_NPM = 24;

async function newNodeFolder(folder: string): Promise<string | undefined> {
  if (Number.parseInt(process.versions.node, 10) >= NODE_FOR_NPM) return dirname(process.execPath);
  if ((await execa({ reject: false })`micromamba --version`).failed) return undefined;
  await execa`micromamba create --yes --prefix ${join(folder, "node")} --channel conda-forge ${`nodejs>=${NODE_FOR_NPM}`}`;
  return join(folder, "node/bin");
}

/** Installs the newest npm and pnpm, and gives a `PATH` with them and a Node for them, if such a Node can be had. */
export async function pathWithNewestTools({ folder }: Project): Promise<string | undefined> {
  const node = await newNodeFolder(folder);
  if (!node) return undefined;
  const PATH = [join(folder, "node_modules/.bin"), node, process.env.PATH].join(delimiter);
  await execa({ cwd: folder, env: { PATH } })`npm install --no-audit --no-fund npm@latest pnpm@latest`;
  return PATH;
}
