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
  const watched = new Set(files);
  const watcher = watch([...watched], { ignoreInitial: true, awaitWriteFinish });
  watcher.on("all", (_event, path) => files.has(path) && onEdit());
  watcher.on("error", (error) => warn(`cannot watch the scenario: ${messageOf(error)}`));
  const stopAdding = fileAdded.on((path) => watched.has(path) || (watched.add(path) && watcher.add(path)));
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
  return () => {
    stopAdding();
    return watcher.close();
  };
}
