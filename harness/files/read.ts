import { createReadStream } from "node:fs";
import { readFile } from "node:fs/promises";
import { UserError } from "../../specs/user-error.ts";
import { LineTooLong, lineBatches, NotUtf8 } from "../text/lines.ts";
import { type Form, MAX_TEXT_LENGTH, tooLong } from "./forms.ts";
import { nameOf, STANDARD_INPUT } from "./names.ts";

const HEAD_LINES = 4;

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder; name the files in it",
  EACCES: "permission is denied",
};

function explained(error: unknown, file: string): unknown {
  const { syscall, code = "", message } = error as NodeJS.ErrnoException;
  return syscall ? new UserError(`Cannot read ${file}: ${CAUSES[code] ?? message}.`) : error;
}

function notUtf8(place: string): UserError {
  return new UserError(
    `${place} is not UTF-8 text.`,
    "If it is in another encoding, such as windows-1252 or UTF-16, save it as UTF-8. If it is compressed, unpack it.",
  );
}

export async function readText(path: string): Promise<string> {
  return readFile(path, "utf8").catch((error) => Promise.reject(explained(error, path)));
}

/** Streams a file's lines into the form that `choose` picks from the first few that are not blank. */
export async function readLines(path: string, choose: (head: string[]) => Form, signal?: AbortSignal): Promise<void> {
  const file = nameOf(path);
  const head = new Map<number, string>();
  let form: Form | undefined;
  let line = 0;

  function begin(): Form {
    const texts = [...head.values()];
    if (texts.some((text) => text.includes("\0"))) throw notUtf8(file);
    const chosen = choose(texts);
    for (let earlier = 1; earlier <= line; earlier++) chosen.take(head.get(earlier) ?? "", earlier);
    return chosen;
  }

  try {
    const bytes = path === STANDARD_INPUT ? process.stdin : createReadStream(path);
    for await (const batch of lineBatches(bytes, MAX_TEXT_LENGTH, { fatal: true })) {
      signal?.throwIfAborted();
      for (const text of batch) {
        line++;
        if (form) form.take(text, line);
        else if (text.trim() && head.set(line, text).size === HEAD_LINES) form = begin();
      }
    }
  } catch (error) {
    if (error instanceof LineTooLong) throw tooLong(file, line + 1);
    if (error instanceof NotUtf8) throw notUtf8(`${file}:${line + 1}: this line`);
    throw explained(error, file);
  }
  (form ?? begin()).end();
}
