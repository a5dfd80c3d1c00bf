import { ProcessTree } from "../../process/process-tree.ts";
import { REAL_TIME, unlessAborted } from "../../runner/time.ts";
import { LineTooLong, lineBatches } from "../../text/lines.ts";
import { violation } from "../violation.ts";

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

/** A process may take this much longer over its first answer, as it has to start. */
export const START_ALLOWANCE_MS = 5000;

/** A conversation with a child that is started again whenever it breaks down. */
export class Session {
  #child: Child | undefined;

  constructor(
    /** The subject of sentences about the child. */
    private readonly name: string,
    private readonly spawn: () => Child,
    /** Waits until a new child is ready, or throws a `UserError`. */
    private readonly greet: (child: Child) => Promise<void>,
  ) {}

  open(): Promise<void> {
    return this.exchange(async () => {});
  }

  /** Runs one exchange, with a new child if there is none. Silence, or the child's end, becomes a `Violation`. */
  async exchange<T>(talk: (child: Child) => Promise<T>): Promise<T> {
    try {
      if (!this.#child) {
        this.#child = this.spawn();
        await this.greet(this.#child);
      }
      return await talk(this.#child);
    } catch (error) {
      await this.close();
      if (!(error instanceof NoAnswer)) throw error;
      throw violation({
        message: `${this.name} ${error.message}.${error.hung ? " It hangs, or needs a longer --timeout." : ""}`,
        actual: error.stderr ? `on standard error:\n${error.stderr}` : undefined,
        breakdown: error.hung ? "hang" : "refusal",
      });
    }
  }

  async close(): Promise<void> {
    const child = this.#child;
    this.#child = undefined;
    await child?.stop();
  }
}
