import { join } from "node:path";
import { execa } from "execa";

/** Installs a package under `folder`, and gives the folder of its programs. Without micromamba it gives nothing. */
export async function fromCondaForge(name: string, folder: string): Promise<string | undefined> {
  if ((await execa({ reject: false })`micromamba --version`).failed) return undefined;
  await execa`micromamba create --yes --prefix ${join(folder, "conda")} --channel conda-forge ${name}`;
  return join(folder, "conda/bin");
}
