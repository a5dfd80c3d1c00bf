import { violation } from "../violation.ts";
import { type Child, NoAnswer } from "./child.ts";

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

  async open(): Promise<Child> {
    if (this.#child) return this.#child;
    const child = this.spawn();
    this.#child = child;
    await this.#closingOnError(() => this.greet(child));
    return child;
  }

  /** Runs one exchange. Silence, or the child's end, becomes a `Violation`. */
  async exchange<T>(talk: (child: Child) => Promise<T>): Promise<T> {
    const child = await this.open();
    try {
      return await this.#closingOnError(() => talk(child));
    } catch (error) {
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

  async #closingOnError<T>(run: () => Promise<T>): Promise<T> {
    try {
      return await run();
    } catch (error) {
      await this.close();
      throw error;
    }
  }
}
