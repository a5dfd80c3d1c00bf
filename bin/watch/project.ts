// The files of a project that are worth watching.
import { execFile } from "node:child_process";
import { relative, resolve, sep } from "node:path";
import { promisify } from "node:util";
import { watch } from "chokidar";
import type { Change } from "./saves.ts";

/** Hidden folders, and those that tools fill. */
const TOOL_FOLDER = /(^|\/)(\.[^/]+|node_modules|__pycache__|venv|dist|build|target|out|obj)\//;
/** One that ends in digits is a draft, which is renamed once it is whole. */
const SCRATCH_FILE = /(\.(\d+|log|pid|tmp|pyc|sw[a-z]|tsbuildinfo)|~|(^|\/)(\.#[^/]*|#[^/]*#|\.DS_Store))$/;

/** Nothing, outside a repository or without git. */
export async function gitFiles(cwd: string, ...flags: string[]): Promise<string[]> {
  const listing = promisify(execFile)("git", ["ls-files", "-z", ...flags], { cwd, maxBuffer: 2 ** 28 });
  const { stdout } = await listing.catch(() => ({ stdout: "" }));
  return stdout.split("\0").flatMap((path) => (path ? resolve(cwd, path) : []));
}

export async function watchProject(cwd: string, onChange: (change: Change) => void, onError: (error: unknown) => void) {
  let untracked = new Set<string>();
  async function askGit(): Promise<void> {
    untracked = new Set(await gitFiles(cwd, "--others", "--ignored", "--exclude-standard", "--directory"));
    // A project may lie in a folder that some repository above it ignores.
    untracked.delete(cwd);
  }
  function ignored(path: string, stats?: { isDirectory(): boolean }): boolean {
    const parts = relative(cwd, path).split(sep);
    const name = parts.join("/") + (stats?.isDirectory() ? "/" : "");
    const isUntracked = parts.some((_, at) => untracked.has(resolve(cwd, ...parts.slice(0, at + 1))));
    return isUntracked || TOOL_FOLDER.test(name) || SCRATCH_FILE.test(name);
  }

  await askGit();
  const watcher = watch(cwd, { ignored, ignoreInitial: true, alwaysStat: true });
  watcher.on("error", onError).on("all", (event, path, stats) => {
    if (!event.endsWith("Dir") && !ignored(path)) onChange({ event, path, at: stats?.ctimeMs ?? Date.now() });
  });
  await new Promise<void>((ready) => watcher.once("ready", ready));
  return { askGit, close: () => watcher.close() };
}
