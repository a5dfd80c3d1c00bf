import { existsSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../../../specs/user-error.ts";
import { isAlive } from "../../process/process-table.ts";
import { discoveryPathIn } from "../../sidecar/discovery-file.ts";
import { objectIn } from "../json.ts";

/** Clears the place of the discovery file in the folder of `--cwd`. The returned function leaves all as it was. */
export function borrowProject(folder: string): () => void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`--cwd ${folder} is not a folder.`, "Name the project folder that the GUI's server watches.");
  }
  const path = discoveryPathIn(folder);
  const aside = `${path}.${process.pid}.kept`;
  const [hadFolder, hadFile] = [existsSync(dirname(path)), existsSync(path)];
  if (hadFile && isAlive(objectIn(readFileSync(path, "utf8"))?.pid)) {
    throw new UserError(
      `${path} belongs to a sidecar that is running, so it was left alone.`,
      "Stop that sidecar, or choose another folder with --cwd.",
    );
  }
  if (hadFile) renameSync(path, aside);
  return () => {
    if (hadFile) renameSync(aside, path);
    else rmSync(path, { force: true });
    if (!hadFolder && existsSync(dirname(path)) && readdirSync(dirname(path)).length === 0) rmdirSync(dirname(path));
  };
}
