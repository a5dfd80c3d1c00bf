import { readFileSync, statSync } from "node:fs";
import { messageOf, UserError } from "../../specs/user-error.ts";

const MIB = 1024 * 1024;

/** The text of a user's file, without its BOM. It throws a `UserError` that does not repeat the path. */
export function readTextFile(path: string, maxMib: number): string {
  try {
    if (statSync(path).size > maxMib * MIB) throw new UserError(`is over the limit of ${maxMib} MiB`);
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      error instanceof TypeError ? "is not UTF-8: save it as that" : `cannot be read: ${messageOf(error)}`,
    );
  }
}
