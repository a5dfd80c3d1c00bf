import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { Readable } from "node:stream";
import { onExit } from "signal-exit";
import { LineTooLong, lineBatches } from "../../text/lines.ts";

const MAX_LINE_LENGTH = 2 ** 26;
const STDERR_TAIL_LENGTH = 1000;
const IS_WINDOWS = process.platform === "win32";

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

/** A process that answers lines with lines. Neither it nor its descendants outlive this one. */
export class Child {
  readonly #process: ChildProcess;
  readonly #batches: AsyncGenerator<string[]>;
  readonly #ended: Promise<string>;
  readonly #forget = onExit(() => this.#kill());
  readonly #signal: AbortSignal | undefined;
  #unread: string[] = [];
  #stderr = "";

  /** A string runs through the shell and answers on standard output. A list runs directly and answers on descriptor 3. */
  constructor(command: string | [string, ...string[]], signal?: AbortSignal) {
    const options = { detached: !IS_WINDOWS, env: { ...process.env, PYTHONUNBUFFERED: "1" } };
    const inShell = typeof command === "string";
    const child = inShell
      ? spawn(command, { ...options, shell: true })
      : spawn(command[0], command.slice(1), { ...options, stdio: ["pipe", "ignore", "pipe", "pipe"] });
    this.#process = child;
    this.#signal = signal;
    this.#batches = lineBatches(child.stdio[inShell ? 1 : 3] as Readable, MAX_LINE_LENGTH);
    this.#ended = new Promise((resolve) => {
      child.on("error", ({ message }) => resolve(`could not start (${message})`));
      child.on("close", (code, signal) => resolve(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
    // A write to a child that has gone shows as its end, with more to say.
    child.stdin?.on("error", () => {});
    child.stderr?.setEncoding("utf8").on("data", (text) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_TAIL_LENGTH);
    });
  }

  /** Sends a line, if given one, and gives the next line that is not blank. */
  async ask(line: string | undefined, timeoutMs: number): Promise<string> {
    this.#signal?.throwIfAborted();
    if (line !== undefined) this.#process.stdin?.write(`${line}\n`);
    let settled = () => {};
    const interrupted = new Promise<never>((_, reject) => {
      const timer = setTimeout(() => reject(this.#noAnswer(`gave no answer in ${timeoutMs} ms`, true)), timeoutMs);
      const abort = () => reject(this.#signal?.reason);
      this.#signal?.addEventListener("abort", abort);
      settled = () => {
        clearTimeout(timer);
        this.#signal?.removeEventListener("abort", abort);
      };
    });
    return Promise.race([this.#nextLine(), interrupted]).finally(settled);
  }

  /** A line that came with the last answer, though nothing asked for it. */
  get surplus(): string | undefined {
    return this.#unread[0];
  }

  async stop(): Promise<void> {
    this.#kill();
    this.#forget();
    for (const stream of this.#process.stdio) stream?.destroy();
    await this.#ended;
  }

  async #nextLine(): Promise<string> {
    while (this.#unread.length === 0) {
      const batch = await this.#batches.next().catch((error) => {
        throw error instanceof LineTooLong ? this.#noAnswer("wrote a line of more than 64 MiB") : error;
      });
      if (batch.done) throw this.#noAnswer(await this.#ended);
      this.#unread = batch.value.filter((line) => line.trim());
    }
    return this.#unread.shift() ?? "";
  }

  #noAnswer(what: string, hung = false): NoAnswer {
    return new NoAnswer(what, hung, this.#stderr.trim());
  }

  #kill(): void {
    const { pid } = this.#process;
    if (pid === undefined) return;
    try {
      if (IS_WINDOWS) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
      else process.kill(-pid, "SIGKILL");
    } catch {
      // The whole group has already gone.
    }
  }
}
