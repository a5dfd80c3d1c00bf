import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { stopwatch, within } from "../runner/waiting.ts";
import { environmentHolds, processTable } from "./process-table.ts";

const POSIX = process.platform !== "win32";
const MARK_VARIABLE = "UCL_CONFORMANCE_RUN";
const KEPT_CHARACTERS = 2 * 1024 * 1024;

/** A shell command and every process that it starts. */
export class ProcessTree {
  /** How the shell ended, once it has. */
  ending: string | undefined;
  private head = "";
  private tail = "";
  private readonly mark = randomUUID();
  private readonly shell: ChildProcess;
  private readonly watchdog: ChildProcess | undefined;
  private readonly outputEnded: Promise<unknown>;
  private readonly known = new Set<number>();
  private gone = false;
  private readonly killNow = () => this.signalAll("SIGKILL");

  constructor(command: string, cwd: string) {
    // Standard input stays open: an agent may take its end as the order to quit.
    const env = { ...process.env, [MARK_VARIABLE]: this.mark };
    this.shell = spawn(command, { shell: true, cwd, env, detached: POSIX, windowsHide: true });
    this.shell.on("error", (error) => this.end(`could not be run (${error.message})`));
    this.shell.on("exit", (code, signal) => this.end(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    this.outputEnded = new Promise((resolve) => this.shell.on("close", resolve));
    for (const output of [this.shell.stdout, this.shell.stderr])
      output?.setEncoding("utf8").on("data", (text) => this.keep(text));
    process.on("exit", this.killNow);
    // Ends the group even if we are killed outright, which closes its pipe.
    const script = `read _; kill -KILL -${this.shell.pid}`;
    if (POSIX && this.shell.pid)
      this.watchdog = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  }

  /** The start and the end of what it has printed. */
  get output(): string {
    return this.head + this.tail;
  }

  /** Those in its process group, those that carry its mark (a daemon leaves the group), and their descendants. */
  members(): number[] {
    const leader = this.shell.pid;
    if (this.gone || leader === undefined) return [];
    if (!POSIX) return this.ending ? [] : [leader];
    const table = processTable();
    const isMember = ({ pid, group }: (typeof table)[number]) =>
      group === leader || this.known.has(pid) || environmentHolds(pid, this.mark);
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
    const elapsed = stopwatch();
    while (this.members().some((member) => pids?.includes(member) ?? true)) {
      if (elapsed() >= ms) return false;
      await pause(10);
    }
    return true;
  }

  /** Kills whatever is left, and waits for the last of its output. */
  async destroy(): Promise<void> {
    for (let tries = 0; tries < 20 && this.signalAll("SIGKILL").length > 0; tries++) await this.ends(100);
    this.gone = true;
    process.off("exit", this.killNow);
    this.watchdog?.kill("SIGKILL");
    await within(500, this.outputEnded);
    for (const pipe of this.shell.stdio) pipe?.destroy();
  }

  private signalAll(name: NodeJS.Signals): number[] {
    const members = this.members();
    if (POSIX) send(name, members);
    else for (const pid of members) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return members;
  }

  private end(how: string): void {
    this.ending ??= how;
  }

  private keep(text: string): void {
    if (this.head.length < KEPT_CHARACTERS) this.head += text;
    else this.tail += text;
    if (this.tail.length > 2 * KEPT_CHARACTERS) this.tail = this.tail.slice(-KEPT_CHARACTERS);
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
