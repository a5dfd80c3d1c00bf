import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { inEmptyProject, packTarball } from "../package/install.ts";
import type { Figure } from "./figure.ts";

/** What the files take on disk, in whole blocks, as `du` counts it. */
function megabytesOf(folder: string): number {
  const entries = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return entries.reduce((bytes, entry) => bytes + lstatSync(join(folder, entry)).blocks * 512, 0) / 1e6;
}

export function installSize(): Promise<Figure[]> {
  return inEmptyProject(async ({ folder, install }) => {
    await install(await packTarball(folder));
    const ours = megabytesOf(join(folder, "node_modules"));
    const baseline = megabytesOf("node_modules");
    return [
      {
        what: "Production install",
        ours,
        baseline,
        unit: "MB",
        baselineName: "development install",
        target: "15 MB or less",
        met: ours <= 15,
      },
    ];
  });
}
