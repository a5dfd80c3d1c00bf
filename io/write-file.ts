import { access, constants, mkdir, readlink, realpath, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";

type Content = string | Iterable<string> | AsyncIterable<string>;

/** The file that a write to this path lands in, also through a link whose target is yet to be made. */
export async function destinationOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    const target = await readlink(path).catch(() => undefined);
    return target === undefined ? resolve(path) : destinationOf(resolve(await realpath(dirname(path)), target));
  }
}

/** Throws if `replaceFile` would be refused, and otherwise makes the folder and gives the file's real path. */
export async function prepareToWrite(path: string): Promise<string> {
  const destination = await destinationOf(path);
  await mkdir(dirname(destination), { recursive: true });
  await access(dirname(destination), constants.W_OK);
  // A rename would get past a file's being read-only.
  if (await stat(destination).catch(() => undefined)) await access(destination, constants.W_OK);
  return destination;
}

/** Gives a file all of the new content or leaves it as it was. It keeps links and modes, and leaves no draft behind. */
export async function replaceFile(path: string, content: Content, mode?: number): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  // A device or a pipe can only be written to.
  if (existing && !existing.isFile()) return writeFile(path, content);
  // The library's own write takes a part for the whole when the disk fills up, so Node fills the draft.
  await writeFileAtomic(await prepareToWrite(path), "", { mode, tmpfileCreated: (draft) => writeFile(draft, content) });
}
