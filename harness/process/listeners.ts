// The system's list of listening sockets. Reading it sends nothing anywhere.
import { execFile } from "node:child_process";
import { readdir, readFile, readlink } from "node:fs/promises";
import { promisify } from "node:util";

export interface Listener {
  /** Such as `127.0.0.1`, `0.0.0.0` or `::1`. */
  address: string;
  port: number;
  /** The user on Linux and the process on Windows. It tells some other programs' sockets from the sidecar's. */
  owner?: string | undefined;
  inode?: string | undefined;
}

/** The TCP listeners on a port, or none if the list cannot be had. */
export async function listenersOn(port: number): Promise<Listener[]> {
  const read = (path: string) => readFile(path, "utf8").then(parseProcNet, () => []);
  const flags = process.platform === "win32" ? "-ano" : "-an";
  const all =
    process.platform === "linux"
      ? (await Promise.all(["/proc/net/tcp", "/proc/net/tcp6"].map(read))).flat()
      : await promisify(execFile)("netstat", [flags], { timeout: 10_000, maxBuffer: 2 ** 26, windowsHide: true }).then(
          ({ stdout }) => parseNetstat(stdout),
          () => [],
        );
  return all.filter((listener) => listener.port === port);
}

/** Whether that process is known to hold a listener on the port. Only Linux can tell. */
export async function isListener(pid: number, port: number): Promise<boolean> {
  if (process.platform !== "linux") return false;
  const sockets = (await listenersOn(port)).flatMap(({ inode }) => (inode ? `socket:[${inode}]` : []));
  const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
  const files = await Promise.all(descriptors.map((name) => readlink(`/proc/${pid}/fd/${name}`).catch(() => "")));
  return files.some((file) => sockets.includes(file));
}

export function parseProcNet(table: string): Listener[] {
  const listening = /^ *\d+: ([\dA-F]+):([\dA-F]+) \S+ 0A \S+ \S+ \S+ +(\d+)(?: +\d+ +(\d+))?/gm;
  return [...table.matchAll(listening)].map(([, hex = "", port = "", owner, inode]) => {
    const bytes = Buffer.from(hex, "hex").swap32();
    const address = bytes.length === 4 ? bytes.join(".") : bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
    return { address: plain(address), port: Number.parseInt(port, 16), owner, inode };
  });
}

/** A listener is known by having no peer, since Windows translates the name of its state. */
export function parseNetstat(output: string): Listener[] {
  const listening =
    /^ *tcp(\d*) +(?:\d+ +\d+ +)?(\S+)[.:](\d+) +(?:\*\.\*|0\.0\.0\.0:0|\[::\]:0) +(?!CLOSED|BOUND)\S+(?: +(\d+))?/gim;
  return [...output.matchAll(listening)].map(([, family, address = "", port, owner]) => {
    const everywhere = family?.includes("4") ? "0.0.0.0" : "::";
    return { address: address === "*" ? everywhere : plain(address), port: Number(port), owner };
  });
}

/** The shortest form of an address, and the IPv4 form of one that IPv6 only wraps. */
function plain(address: string): string {
  const url = `http://[${address.replace(/[[\]]|%[^\]]*/g, "")}]`;
  const short = URL.canParse(url) ? new URL(url).hostname.slice(1, -1) : address;
  const [, high, low] = /^::ffff:(\w+):(\w+)$/.exec(short) ?? [];
  return high && low ? Buffer.from(high.padStart(4, "0") + low.padStart(4, "0"), "hex").join(".") : short;
}
