import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";

export interface ProcessEntry {
  pid: number;
  parent: number;
  group: number;
}

/** Whether a process with that id runs. A zombie does not. */
export function isAlive(pid: unknown): boolean {
  if (typeof pid !== "number" || !Number.isInteger(pid) || pid < 1) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
  return process.platform !== "linux" || linuxEntry(pid) !== undefined;
}

/** Every running process. POSIX only. */
export function processTable(): ProcessEntry[] {
  // Slim Linux images have no `ps`.
  if (process.platform === "linux") {
    return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && linuxEntry(Number(name))) || []);
  }
  const lines = execFileSync("ps", ["-A", "-o", "stat=,pid=,ppid=,pgid="], { encoding: "utf8" }).trim().split("\n");
  return lines.flatMap((line) => {
    const [state = "", pid, parent, group] = line.trim().split(/\s+/);
    return state.startsWith("Z") ? [] : { pid: Number(pid), parent: Number(parent), group: Number(group) };
  });
}

/** Whether a process was started with that text in its environment. Only Linux can tell. */
export function environmentHolds(pid: number, text: string): boolean {
  return process.platform === "linux" && readProc(pid, "environ").includes(text);
}

function linuxEntry(pid: number): ProcessEntry | undefined {
  const stat = readProc(pid, "stat");
  const [state, parent, group] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return stat && state !== "Z" ? { pid, parent: Number(parent), group: Number(group) } : undefined;
}

function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}
