import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { UserError } from "../../../specs/user-error.ts";
import { ProcessTree } from "../../process/process-tree.ts";
import { REAL_TIME, unlessAborted } from "../../runner/time.ts";
import { LineTooLong, lineBatches } from "../../text/lines.ts";
import { asciiJson } from "../../text/words.ts";
import { isObject, type JsonObject, objectIn } from "../json.ts";
import { ABILITIES, type Client, type Command, type Launch, reachOf, type Subject } from "./subject.ts";

const MAX_LINE_LENGTH = 2 ** 26;
/** Far more than any story draws out. */
const MAX_LINES = 1_000_000;
const LOG_LINES = 15;
const LOG_LINE_LENGTH = 300;
/** How long a driver may take to end by itself, which lets it save coverage and the like. */
const GOODBYE_MS = 300;
/** Most of a story is waiting, but starting takes the processor. */
const STARTS_AT_ONCE = Math.min(Math.max(8, availableParallelism()), 16);
const DRIVERS_AT_ONCE = 3 * STARTS_AT_ONCE;

const FIRST_LINE = `A driver first prints, and flushes, a line such as {"can":["events"]}, with any of: ${ABILITIES.join(", ")}.`;

/** The driver of `--exec`, running. */
class Driver implements Client {
  startMs = 0;
  private isStopping = false;
  private readonly tree: ProcessTree;
  private readonly greeting: Promise<JsonObject | string>;

  constructor(
    command: string,
    private readonly launch: Launch,
  ) {
    this.tree = new ProcessTree(command, undefined, { env: environment(launch), answersOn: 1 });
    this.greeting = new Promise((resolve) => {
      const reading = this.read(resolve).then((excess) => excess ?? this.tree.ended);
      void Promise.race([reading, this.tree.ended])
        .catch((error) => (error instanceof LineTooLong ? "wrote a line of more than 64 MiB" : this.tree.ended))
        .then((how) => {
          resolve(how);
          launch.end(`The driver ${how}.`);
        });
    });
  }

  /** Its `can` line, or else a sentence on why there is none. */
  async firstLine(patienceMs: number): Promise<JsonObject | string> {
    const elapsed = REAL_TIME.stopwatch();
    const greeting = await REAL_TIME.within(patienceMs, unlessAborted(this.launch.signal, this.greeting));
    this.startMs = elapsed();
    if (isObject(greeting)) return greeting;
    return greeting
      ? `The driver ${greeting} before it printed its "can" line.`
      : `The driver printed no "can" line in ${Math.round(patienceMs)} ms. --start-timeout gives a slow one more time.`;
  }

  send(command: Command): void {
    this.tree.writeLine(asciiJson(command));
  }

  async evidence(): Promise<{ log?: string }> {
    const lines = this.tree.printed.text().trim().split(/\r?\n/).slice(-LOG_LINES);
    const log = lines.map((line) => `| ${line.slice(0, LOG_LINE_LENGTH)}`).join("\n");
    return this.tree.printed.text().trim() ? { log: `The driver's standard error:\n${log}` } : {};
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    this.tree.endInput();
    await REAL_TIME.within(GOODBYE_MS, this.tree.ended);
    await this.tree.destroy();
  }

  /** Says what was too much, if it stops before the output does. */
  private async read(greet: (line: JsonObject) => void): Promise<string | undefined> {
    let count = 0;
    for await (const lines of lineBatches(this.tree.answers, MAX_LINE_LENGTH)) {
      count += lines.length;
      if (count > MAX_LINES) return `wrote more than ${MAX_LINES.toLocaleString("en")} lines`;
      if (this.isStopping) continue;
      // Failing to parse a line costs a hundred times what a look at its ends does.
      for (const line of lines.filter((text) => /^\s*\{.*\}\s*$/s.test(text)).map(objectIn)) {
        if (line && Array.isArray(line.can)) greet(line);
        else if (line) this.launch.report(line);
      }
      // A driver that never pauses would keep every timer waiting.
      await new Promise(setImmediate);
    }
  }
}

function environment({ url, project, heartbeatMs, proxy }: Launch): NodeJS.ProcessEnv {
  // So a client that heeds the machine's own proxy breaks token.proxy, and nothing else.
  const direct = [process.env.no_proxy || process.env.NO_PROXY || [], "127.0.0.1", "localhost"].flat().join();
  const proxies = proxy
    ? { HTTP_PROXY: proxy, http_proxy: proxy, NO_PROXY: undefined, no_proxy: undefined }
    : { NO_PROXY: direct, no_proxy: direct };
  return {
    UCL_URL: url,
    UCL_PROJECT: project,
    UCL_HEARTBEAT_MS: String(heartbeatMs),
    ...proxies,
  };
}

/** Runs the command once, as `first` says, to learn what its client can do. */
export async function driverSubject(command: string, first: Launch, startTimeoutMs: number): Promise<Subject> {
  const probe = new Driver(command, first);
  const greeting = await probe.firstLine(startTimeoutMs).finally(() => probe.stop());
  if (typeof greeting === "string") {
    const { log = "It wrote nothing on standard error." } = await probe.evidence();
    throw new UserError(`${greeting}\n${log}`, FIRST_LINE);
  }
  const inTurn = pLimit(STARTS_AT_ONCE);
  return {
    ...reachOf(greeting, "process"),
    atOnce: DRIVERS_AT_ONCE,
    start: (launch) =>
      inTurn(async () => {
        launch.signal.throwIfAborted();
        const driver = new Driver(command, launch);
        // An abort is the story's to notice, so that it still stops the driver.
        const line = await driver.firstLine(startTimeoutMs + STARTS_AT_ONCE * probe.startMs).catch(() => {});
        if (typeof line === "string") launch.end(line);
        return driver;
      }),
  };
}
