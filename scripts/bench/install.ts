import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inEmptyProject, packTarball } from "../package/install.ts";
import type { Figure } from "./measure.ts";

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
