import { messageOf } from "../../specs/user-error.ts";

/** Calls `onEdit` when the file has been saved or removed. The returned function stops watching. */
export async function watchFile(file: string, onEdit: () => void, warn: (message: string) => void) {
  const { watch } = await import("chokidar");
  // Editors empty a file before they write it, and that moment is no edit.
  const watcher = watch(file, { ignoreInitial: true, awaitWriteFinish: { stabilityThreshold: 60, pollInterval: 20 } });
  watcher.on("all", onEdit).on("error", (error) => warn(`cannot watch ${file}: ${messageOf(error)}`));
  await new Promise<void>((resolve) => watcher.once("ready", resolve));
  return () => watcher.close();
}
