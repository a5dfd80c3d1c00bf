import { ProcessTree } from "../../process/process-tree.ts";
import { REAL_TIME, unlessAborted } from "../../runner/time.ts";
import { LineTooLong, lineBatches } from "../../text/lines.ts";

const MAX_LINE_LENGTH = 2 ** 26;
const STDERR_TAIL_LENGTH = 1000;

/** A child gave no line. The message completes a sentence that starts with its name. */
export class NoAnswer extends Error {
  constructor(
    message: string,
    readonly hung: boolean,
    readonly stderr: string,
  ) {
    super(message);
  }
}

/** A process that answers lines with lines. */
export class Child {
  readonly #tree: ProcessTree;
  readonly #batches: AsyncGenerator<string[]>;
  readonly #signal: AbortSignal | undefined;
  #unread: string[] = [];

  /** A string runs through the shell and answers on standard output. A list runs directly and answers on descriptor 3. */
  constructor(command: string | [string, ...string[]], signal?: AbortSignal) {
    const answersOn = typeof command === "string" ? 1 : 3;
    this.#tree = new ProcessTree(command, undefined, { answersOn });
    this.#signal = signal;
    this.#batches = lineBatches(this.#tree.answers, MAX_LINE_LENGTH);
  }

  /** Sends a line, if given one, and gives the next line that is not blank. */
  async ask(line: string | undefined, timeoutMs: number): Promise<string> {
    this.#signal?.throwIfAborted();
    if (line !== undefined) this.#tree.writeLine(line);
    const answer = await REAL_TIME.within(timeoutMs, unlessAborted(this.#signal, this.#nextLine()));
    if (answer === undefined) throw this.#noAnswer(`gave no answer in ${timeoutMs} ms`, true);
    return answer;
  }

  /** A line that came with the last answer, though nothing asked for it. */
  get surplus(): string | undefined {
    return this.#unread[0];
  }

  stop(): Promise<void> {
    this.#tree.answers.destroy();
    return this.#tree.destroy();
  }

  async #nextLine(): Promise<string> {
    while (this.#unread.length === 0) {
      const batch = await this.#batches.next().catch((error) => {
        throw error instanceof LineTooLong ? this.#noAnswer("wrote a line of more than 64 MiB") : error;
      });
      if (batch.done) throw this.#noAnswer(await this.#tree.ended);
      this.#unread = batch.value.filter((line) => line.trim());
    }
    return this.#unread.shift() ?? "";
  }

  #noAnswer(what: string, hung = false): NoAnswer {
    return new NoAnswer(what, hung, this.#tree.printed.text().slice(-STDERR_TAIL_LENGTH).trim());
  }
}
