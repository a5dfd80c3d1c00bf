// The file that `--out` names.
import { constants, copyFile, rm, stat } from "node:fs/promises";
import { prepareToWrite, replaceFile } from "../../io/write-file.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { asJson, asYaml } from "./layout.ts";

/** The proxy gets a turn after each piece of this many characters. */
const PIECE_LENGTH = 64 * 1024;

function* inPieces(texts: Iterable<string>): Iterable<string> {
  let piece = "";
  for (const text of texts) {
    piece += text;
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}

/** Changes whenever the file is written. A file with nothing to lose has none. */
async function versionOf(path: string): Promise<string | undefined> {
  const file = await stat(path).catch(() => undefined);
  return file?.isFile() && file.size > 0 ? `${file.size} ${file.mtimeMs}` : undefined;
}

/** Copies `mine.yaml`, with its mode, to the first of `mine.old-1.yaml`, `mine.old-2.yaml` and so on that is free. */
async function keepCopy(path: string): Promise<string> {
  for (let number = 1; ; number++) {
    const copy = path.replace(/\.\w+$/, `.old-${number}$&`);
    try {
      await copyFile(path, copy, constants.COPYFILE_EXCL);
      return copy;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}

/** Checks that the file can be written, without touching it. `save` replaces only its own work without a copy. */
export async function openOutFile(path: string, onKept: (copy: string) => void) {
  if (!/\.(ya?ml|json)$/i.test(path)) throw new UserError(`--out ${path} must end in .yaml, .yml or .json.`);
  const refuse = (error: unknown): never => {
    throw new UserError(`--out ${path} cannot be written: ${messageOf(error)}`, "Name a file in a writable folder.");
  };
  const destination = await prepareToWrite(path).catch(refuse);
  if ((await stat(destination).catch(() => undefined))?.isDirectory()) refuse("it is a folder");
  let ours: string | undefined;

  async function save(text: Iterable<string>): Promise<void> {
    const found = await versionOf(path);
    const copy = found && found !== ours ? await keepCopy(path) : undefined;
    try {
      await replaceFile(path, inPieces(text));
    } catch (error) {
      if (copy) await rm(copy);
      throw error;
    }
    ours = await versionOf(path);
    if (copy) onKept(copy);
  }

  return {
    layout: /\.json$/i.test(path) ? asJson : asYaml,
    save: (text: Iterable<string>) => save(text).catch(refuse),
  };
}
