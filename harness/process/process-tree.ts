import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { onExit } from "signal-exit";
import { environmentHolds, isAlive, processTable } from "../../io/process-table.ts";
import { ALLOWED } from "../runner/allowances.ts";
import { REAL_TIME } from "../runner/time.ts";
import { Printed } from "./printed.ts";

const POSIX = process.platform !== "win32";
const MARK_VARIABLE = "UCL_CONFORMANCE_RUN";

export interface TreeOptions {
  /** Added to our own variables. `undefined` removes one. */
  env?: NodeJS.ProcessEnv;
  /** The descriptor that the caller reads as `answers`. What it carries is left out of `printed`. */
  answersOn?: 1 | 3;
}

/** A command and every process that it starts. None of them outlives this one. */
export class ProcessTree {
  /** How the command ended, once it has. */
  ending: string | undefined;
  /** Gives `ending` once the last of the output is in. */
  readonly ended: Promise<string>;
  readonly answers: Readable;
  readonly printed = new Printed();
  private readonly mark = randomUUID();
  /** Those that ran before the command did. */
  private readonly older = new Set(process.platform === "linux" ? processTable().map(({ pid }) => pid) : []);
  private readonly leader: ChildProcess;
  private readonly watchdog: ChildProcess | undefined;
  private readonly known = new Set<number>();
  private gone = false;
  private readonly forgetOnExit = onExit(() => void this.signalAll("SIGKILL"));

  /** A string runs through the shell, and a list runs directly. */
  constructor(command: string | [string, ...string[]], cwd?: string, { env, answersOn }: TreeOptions = {}) {
    const [file, ...args] = typeof command === "string" ? [command] : command;
    this.leader = spawn(file, args, {
      shell: typeof command === "string",
      cwd,
      // Python would hold its output back from a pipe, and lose it when it is killed.
      env: { ...process.env, PYTHONUNBUFFERED: "1", ...env, [MARK_VARIABLE]: this.mark },
      // Standard input stays open: an agent may take its end as the order to quit.
      stdio: answersOn === 3 ? ["pipe", "ignore", "pipe", "pipe"] : "pipe",
      detached: POSIX,
      windowsHide: true,
    });
    const { stdin, stdout, stderr, stdio, pid } = this.leader;
    this.answers = stdio[answersOn ?? 1] as Readable;
    this.ended = new Promise((resolve) => {
      const end = (how: string) => {
        this.ending ??= how;
        // A process that it left behind may hold the pipes open.
        void REAL_TIME.within(ALLOWED.moment, closed).then(() => resolve(how));
      };
      const closed = new Promise((resolve) => this.leader.on("close", resolve));
      this.leader.on("error", (error) => end(`could not be run (${error.message})`));
      this.leader.on("exit", (code, signal) => end(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    });
    // A write to a process that has gone shows as its end, with more to say.
    stdin?.on("error", () => {});
    for (const output of answersOn ? [stderr] : [stdout, stderr])
      output?.setEncoding("utf8").on("data", (text) => this.printed.add(text, output === stderr));
    // Ends the group even if we are killed outright, which closes its pipe.
    const script = `read _; kill -KILL -${pid}`;
    if (POSIX && pid)
      this.watchdog = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  }

  writeLine(line: string): void {
    this.leader.stdin?.write(`${line}\n`);
  }

  endInput(): void {
    this.leader.stdin?.end();
  }

  /** Those in its process group, those that carry its mark (a daemon leaves the group), and their descendants. */
  members(): number[] {
    const leader = this.leader.pid;
    if (this.gone || leader === undefined) return [];
    // Windows may give the pid of a process that has exited to another.
    if (!POSIX) return this.ending ? [] : [leader];
    const table = processTable();
    const isMember = ({ pid, group }: (typeof table)[number]) =>
      group === leader || this.known.has(pid) || (!this.older.has(pid) && environmentHolds(pid, this.mark));
    const members = new Set(table.filter(isMember).map(({ pid }) => pid));
    for (const member of members) for (const { pid, parent } of table) if (parent === member) members.add(pid);
    this.known.clear();
    for (const member of members) this.known.add(member);
    return [...members];
  }

  /**
   * Signals the member with that pid or, if there is none, all of them, and gives those that it signalled. A sidecar
   * behind `npm run` would otherwise get the signal twice, and many die of the second.
   */
  signal(name: NodeJS.Signals, pid?: unknown): number[] {
    const members = this.members();
    const chosen = members.filter((member) => member === pid);
    if (chosen.length === 0) return this.signalAll(name);
    send(name, chosen);
    return chosen;
  }

  /** Whether those processes, or all members, are gone within `ms`. */
  async ends(ms: number, pids?: number[]): Promise<boolean> {
    const elapsed = REAL_TIME.stopwatch();
    while (pids ? pids.some(isAlive) : this.members().length > 0) {
      if (elapsed() >= ms) return false;
      // A look for all members reads the whole table of processes.
      await REAL_TIME.pause(Math.min((pids ? 2 : 10) + elapsed() / 10, 200));
    }
    return true;
  }

  /** Kills whatever is left, and waits for the last of its output. */
  async destroy(): Promise<void> {
    for (let tries = 0; tries < 20 && this.signalAll("SIGKILL").length > 0; tries++) await this.ends(100);
    this.gone = true;
    this.forgetOnExit();
    this.watchdog?.kill("SIGKILL");
    await REAL_TIME.within(ALLOWED.moment, this.ended);
    for (const pipe of this.leader.stdio) pipe?.destroy();
  }

  private signalAll(name: NodeJS.Signals): number[] {
    const members = this.members();
    if (POSIX) send(name, members);
    else for (const pid of members) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return members;
  }
}

function send(name: NodeJS.Signals, pids: number[]): void {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch {
      // It has ended since it was listed.
    }
  }
}
