import { existsSync, readFileSync, statSync } from "node:fs";
import { isIPv4 } from "node:net";
import { basename, join, resolve } from "node:path";
import { discoveryPathIn } from "../../io/discovery-file.ts";
import { jsonSyntaxError } from "../../specs/json-syntax.ts";
import { DISCOVERY_FOLDER } from "../../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME } from "../../specs/protocol/contract.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";

/** Where a sidecar is, and how to get in. */
export interface Target {
  /** Such as `http://127.0.0.1:4100`. */
  origin: string;
  token: string | undefined;
  /** The file that named the sidecar, if one did. */
  discovery?: Discovery;
}

export interface TargetOptions {
  /** Wins over a token in the URL or the file, which in turn wins over `UCL_TOKEN`. */
  token?: string;
  /** Lets the target be a host outside loopback. */
  allowRemote?: boolean;
}

const FORMS =
  "Pass a URL such as http://127.0.0.1:PORT/?session=TOKEN, a gui.json or a project folder, or use --start.";

/** Understands a URL, `HOST:PORT`, a discovery file and a project folder. It sends nothing. */
export function resolveTarget(given = ".", options: TargetOptions = {}): Target {
  const text = given.trim();
  const found = existsSync(given) ? fromPath(resolve(given)) : fromAddress(text);
  const { hostname } = new URL(found.origin);
  if (!isLoopback(hostname) && !options.allowRemote) {
    throw new UserError(
      `${hostname} is not a loopback address, so nothing was sent.`,
      "A sidecar listens on 127.0.0.1. If that host is yours to test, add --allow-remote.",
    );
  }
  const token = options.token?.trim() || found.token || process.env.UCL_TOKEN?.trim() || undefined;
  if (token && /[^\x20-\x7e]/.test(token)) {
    throw new UserError("The token has a character that an HTTP header cannot carry.", "Copy it again from gui.json.");
  }
  return { ...found, token };
}

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "[::1]" || (isIPv4(hostname) && hostname.startsWith("127."));
}

/** Takes what it can from a file that may be faulty, so that the checks get to say what is wrong with it. */
export function targetOf(discovery: Discovery): Target & { discovery: Discovery } {
  const { port, token, url } = discovery.fields;
  const parsed = typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
  const usablePort = [Number(port), Number(parsed?.port)].find((n) => Number.isInteger(n) && n > 0 && n < 65_536);
  if (!usablePort) {
    throw new UserError(`${discovery.path} names no port, so it is no discovery file that can be followed.`, FORMS);
  }
  const usableToken = typeof token === "string" && token !== "" ? token : parsed?.searchParams.get("session");
  return { origin: `http://127.0.0.1:${usablePort}`, token: usableToken || undefined, discovery };
}

function fromPath(path: string): Target {
  if (!statSync(path).isDirectory()) return targetOf(readDiscovery(path));
  const file = basename(path) === DISCOVERY_FOLDER ? join(path, GUI_DISCOVERY_FILENAME) : discoveryPathIn(path);
  if (!existsSync(file)) throw new UserError(`No sidecar has published ${file}.`, `Start the sidecar first. ${FORMS}`);
  return targetOf(readDiscovery(file));
}

function fromAddress(text: string): Target {
  // What follows `?` may be the token.
  const shown = text.replace(/\?.*/s, "?…");
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const address = hasScheme ? text : `http://${text.replace(/^:?(?=\d+($|[/?]))/, "127.0.0.1:")}`;
  if (!hasScheme && !/^http:\/\/[^/\\]+:\d+($|[/?])/.test(address)) {
    throw new UserError(`"${shown}" is no command, file, folder or URL.`, `${FORMS} --help lists the commands.`);
  }
  if (!URL.canParse(address)) throw new UserError(`"${shown}" is not a valid URL.`, FORMS);
  const url = new URL(address);
  if (url.protocol !== "http:") throw new UserError(`A sidecar speaks plain HTTP, not ${url.protocol}`, FORMS);
  // `localhost` may resolve to ::1 first, where no sidecar listens.
  if (url.hostname === "localhost") url.hostname = "127.0.0.1";
  return { origin: url.origin, token: url.searchParams.get("session") || url.searchParams.get("token") || undefined };
}

const MAX_BYTES = 64 * 1024;

/** A discovery file as it was found. Its fields are not yet judged. */
export interface Discovery {
  path: string;
  text: string;
  mode: number;
  fields: Record<string, unknown>;
}

export function readDiscovery(path: string): Discovery {
  const hint = "Start the sidecar so that it writes the file anew, or pass its URL.";
  const { text, mode } = readSmallFile(path, hint);
  try {
    return { path, text, mode, fields: Object(JSON.parse(text)) };
  } catch {
    const line = text.trim() === "" ? "" : `:${jsonSyntaxError(text)?.line ?? 1}`;
    const cause = text.trim() === "" ? "is empty" : "is not JSON in UTF-8";
    throw new UserError(`${path}${line}: the discovery file ${cause}.`, hint);
  }
}

function readSmallFile(path: string, hint: string): { text: string; mode: number } {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1024} KiB`);
    return { text: new TextDecoder().decode(readFileSync(path)), mode: stats.mode & 0o777 };
  } catch (error) {
    throw new UserError(`Cannot read the discovery file ${path}: ${messageOf(error)}.`, hint);
  }
}
