import type { FSWatcher } from "chokidar";
import { messageOf } from "../../specs/user-error.ts";
import type { Emitter } from "../core/async.ts";

/** Calls `onEdit` when one of a scenario's files has been saved or removed. The returned function stops watching. */
export async function watchScenario(
  { files, fileAdded }: { files: Set<string>; fileAdded: Emitter<string> },
  onEdit: () => void,
  warn: (message: string) => void,
) {
  if (files.size === 0) return undefined;
  const { watch } = await import("chokidar");
  // Editors empty a file before they write it, and that moment is no edit.
  const awaitWriteFinish = { stabilityThreshold: 60, pollInterval: 20 };
  // One for each file: a watcher that waits for several missing files of one folder notices only the first.
  const watchers = new Map<string, FSWatcher>();
  function follow(path: string): FSWatcher {
    const watcher =
      watchers.get(path) ??
      watch(path, { ignoreInitial: true, awaitWriteFinish })
        .on("all", () => files.has(path) && onEdit())
        .on("error", (error) => warn(`cannot watch ${path}: ${messageOf(error)}`));
    watchers.set(path, watcher);
    return watcher;
  }
  const stopAdding = fileAdded.on(follow);
  await Promise.all([...files].map((path) => new Promise<void>((resolve) => follow(path).once("ready", resolve))));
  return async () => {
    stopAdding();
    await Promise.all([...watchers.values()].map((watcher) => watcher.close()));
  };
}
