import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { messageOf, UserError } from "../../specs/user-error.ts";

type StandardStream = typeof process.stdout | typeof process.stderr;

/** Writes a command's result. The reader of a pipe may leave early, as `head` does, but a file has to take all of it. */
export function print(text: string, stream: StandardStream = process.stdout): void {
  const { fd } = stream;
  try {
    // On a disk that fills up, Node's stream takes a part for the whole.
    if (stream instanceof Socket) stream.write(text);
    else writeFileSync(fd, text);
  } catch (error) {
    throw new UserError(
      `Standard ${fd === 1 ? "output" : "error"} cannot be written: ${messageOf(error)}`,
      "Send it to a disk that has room.",
    );
  }
}
