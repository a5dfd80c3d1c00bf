import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { fromCondaForge } from "./conda-forge.ts";
import type { Project } from "./install.ts";

/** The newest npm does not run on the oldest Node that we support. */
const NODE_FOR_NPM = 24;

/** Installs the newest npm and pnpm, and gives a `PATH` with them and a Node for them, if such a Node can be had. */
export async function pathWithNewestTools({ folder }: Project): Promise<string | undefined> {
  const isNew = Number.parseInt(process.versions.node, 10) >= NODE_FOR_NPM;
  const node = isNew ? dirname(process.execPath) : await fromCondaForge(`nodejs>=${NODE_FOR_NPM}`, folder);
  if (!node) return undefined;
  const PATH = [join(folder, "node_modules/.bin"), node, process.env.PATH].join(delimiter);
  await execa({ cwd: folder, env: { PATH } })`npm install --no-audit --no-fund npm@latest pnpm@latest`;
  return PATH;
}
