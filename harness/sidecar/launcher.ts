import { readFileSync, rmSync, statSync } from "node:fs";
import { claim, discoveryPathIn, folderRestorer, isGone, type Owner, withdraw } from "../../io/discovery-file.ts";
import { UserError } from "../../specs/user-error.ts";
import { isListener } from "../process/listeners.ts";
import { excerptOf } from "../process/printed.ts";
import { ProcessTree } from "../process/process-tree.ts";
import { ALLOWED } from "../runner/allowances.ts";
import { orError, type Span, type Violation } from "../runner/outcomes.ts";
import type { Round } from "../runner/suite.ts";
import { HttpClient } from "./http/client.ts";
import { accepts } from "./http/connections.ts";
import { type Discovery, readDiscovery, type Target, targetOf } from "./target.ts";

interface LaunchOptions extends Pick<Round, "time" | "transport" | "secrets" | "signal"> {
  command: string;
  cwd: string;
  timeoutMs: number;
  startTimeoutMs: number;
}

/** One start of the sidecar that got as far as publishing. */
export interface Launch extends Target {
  token: string;
  discovery: Discovery;
  tree: ProcessTree;
  startMs: number;
  /** Whether the file could be read before it was whole. */
  sawPartialFile: boolean;
}

/** The command ended, or ran out of time, without publishing. */
export class StartFailure extends UserError {}

/** Starts and stops the command of `--start`, and owns the discovery file only while no other sidecar does. */
export class Launcher {
  readonly path: string;
  readonly launches: Launch[] = [];
  private tree: ProcessTree | undefined;
  private restoreFolder: (() => void) | undefined;
  /** Those that a start is given time to register. One that has never come is not waited for again. */
  private routes = ["/health", "/tools", "/state"];
  private lastRead: { version: string; text: string } | undefined;

  constructor(private readonly options: LaunchOptions) {
    if (!statSync(options.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UserError(
        `--cwd ${options.cwd} is not a folder.`,
        "Name the folder in which the sidecar publishes .workflow/gui.json.",
      );
    }
    this.path = discoveryPathIn(options.cwd);
  }

  /** The sidecar that is running, or else a new one. */
  async running(): Promise<Launch> {
    const last = this.launches.at(-1);
    return last && last.tree === this.tree && (await accepts({ ...this.options, origin: last.origin }, 100))
      ? last
      : this.restart();
  }

  async restart(): Promise<Launch> {
    await this.clear();
    return this.ready(await this.start());
  }

  /** Runs the command and resolves the moment that its file appears. */
  async start(patienceMs = this.patienceMs()): Promise<Launch> {
    this.restoreFolder ??= folderRestorer(this.path);
    await claim(this.path);
    const { command, cwd, secrets, signal, time } = this.options;
    let seen = this.readText();
    const elapsed = time.stopwatch();
    signal.throwIfAborted();
    const tree = new ProcessTree(command, cwd);
    this.tree = tree;
    let unusable: UserError | undefined;
    for (let over = false; !over; await time.pause(2)) {
      signal.throwIfAborted();
      over = elapsed() > patienceMs || (tree.ending !== undefined && tree.members().length === 0);
      const text = this.readText();
      if (text === undefined || text === seen) continue;
      seen = text;
      const found = await orError(UserError, Promise.resolve(this.path).then(readDiscovery).then(targetOf));
      if (found instanceof UserError) unusable = found;
      else {
        const token = found.token ?? "no-token-published";
        secrets.add(token);
        const launch = { ...found, token, tree, startMs: elapsed(), sawPartialFile: !!unusable };
        this.launches.push(launch);
        return launch;
      }
    }
    const what =
      tree.members().length === 0
        ? `${tree.ending} before it published`
        : `ran for ${Math.round(patienceMs)} ms and did not publish`;
    throw await this.failure(`The command ${what} ${this.path}.${unusable ? `\n${unusable.message}` : ""}`);
  }

  /** Waits until a sidecar that has published also answers, which it ought to have done already. */
  async ready(launch: Launch): Promise<Launch> {
    const { time, transport, timeoutMs, signal } = this.options;
    const address = { time, transport, timeoutMs, origin: launch.origin };
    const elapsed = time.stopwatch();
    while (!(await accepts(address))) {
      signal.throwIfAborted();
      if (elapsed() > timeoutMs || launch.tree.members().length === 0) {
        throw await this.failure(`The command published ${this.path}, but nothing listens at ${launch.origin}.`);
      }
      await time.pause(10);
    }
    const pid = Number(launch.discovery.fields.pid);
    // A pid that is none of the command's may be that of a container, so the process has to hold the port too.
    if ((await isListener(pid, Number(new URL(launch.origin).port))) && !launch.tree.members().includes(pid)) {
      throw new UserError(
        `${this.path} was published by the process ${pid}, which the command did not start, so it was left alone.`,
        "Stop that sidecar, choose another folder with --cwd, or test it as it is, without --start.",
      );
    }
    const http = new HttpClient({
      ...address,
      credential: { carrier: "header", token: launch.token },
      timeoutMs: ALLOWED.routes,
      refusalsMs: 100,
    });
    const answered = (path: string) =>
      http.get(path).then(
        ({ status }) => status !== 404 && status < 500,
        () => false,
      );
    const awaited = this.routes;
    for (;;) {
      const answers = await Promise.all(awaited.map(answered));
      this.routes = awaited.filter((_, at) => answers[at]);
      if (answers.every(Boolean) || elapsed() >= ALLOWED.routes) break;
      await time.pause(20);
    }
    http.close();
    return launch;
  }

  /** Ends the command: gently, then by force. */
  async stop(): Promise<void> {
    const { tree } = this;
    if (!tree) return;
    const last = this.launches.at(-1);
    const signalled = tree.signal("SIGTERM", last?.tree === tree ? last.discovery.fields.pid : undefined);
    await tree.ends(Math.min(this.options.timeoutMs, 2000), signalled);
    if (!(await tree.ends(100))) tree.signal("SIGTERM");
    await tree.ends(500);
    await tree.destroy();
    this.tree = undefined;
  }

  /** Stops it and removes the file that it left. */
  async clear(): Promise<void> {
    await this.stop();
    await claim(this.path);
    rmSync(this.path, { force: true });
  }

  /** Leaves nothing of ours behind. */
  async close(): Promise<void> {
    await this.stop();
    const isOurs = ({ token }: Owner) => this.launches.some((launch) => token === undefined || token === launch.token);
    const last = this.launches.at(-1);
    // A sidecar in a container can outlive the command that started it.
    if (last && (await isGone(last.discovery.fields))) withdraw(this.path, isOurs);
    this.restoreFolder?.();
  }

  /** What the sidecar printed during the exchanges that a violation shows, or else during its check. */
  outputAt({ evidence: { shown = [], span } }: Violation): string | undefined {
    const own = shown.flatMap((traced) => traced.span ?? []);
    const times = own.length > 0 && own.length === 2 * shown.length ? own : [...own, ...(span ?? [])];
    const during: Span = [Math.min(...times), Math.max(...times) + ALLOWED.lastWords];
    const printed = this.launches.map(({ tree }) => tree.printed.during(during));
    const streams = [0, 1].map((stream) => printed.map((both) => both[stream]).join("\n"));
    return streams.flatMap((text) => excerptOf(text, this.options.secrets)).join("\n") || undefined;
  }

  /** Later starts need not be waited for much longer than the first took. */
  private patienceMs(): number {
    const { startTimeoutMs, timeoutMs } = this.options;
    return this.launches[0] ? 5 * this.launches[0].startMs + timeoutMs : startTimeoutMs;
  }

  private async failure(message: string): Promise<StartFailure> {
    const { tree } = this;
    await this.stop();
    const lines = (tree?.printed.during() ?? []).flatMap((text) => excerptOf(text, this.options.secrets));
    const shown = lines.length > 0 ? ["Its output:", ...lines].join("\n| ") : "It printed nothing.";
    return new StartFailure(
      `${message}\n${shown}`,
      "Check the command and --cwd. --start-timeout gives a slow one more time.",
    );
  }

  /** Opens the file only when it has changed: on Windows, a sidecar's rename fails while its target is open. */
  private readText(): string | undefined {
    try {
      const { ino, size, mtimeMs, ctimeMs } = statSync(this.path);
      const version = [ino, size, mtimeMs, ctimeMs].join();
      if (this.lastRead?.version !== version) this.lastRead = { version, text: readFileSync(this.path, "utf8") };
      return this.lastRead.text;
    } catch {
      return undefined;
    }
  }
}
