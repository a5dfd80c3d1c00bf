// The one rule for `.workflow/gui.json`: it is replaced only when its owner is known to be gone, and removed only by
// its owner.
import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { get } from "node:http";
import { dirname, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import { DISCOVERY_FOLDER } from "../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME, type GuiDiscoveryFile } from "../specs/protocol/contract.ts";
import { messageOf, UserError } from "../specs/user-error.ts";
import { isAlive } from "./process-table.ts";

const ANSWER_WITHIN_MS = 2000;
const CHOOSE_A_FOLDER = "Choose a folder that exists and can be written, with --cwd.";

/** What a file says of its sidecar. Any field may be missing or wrong. */
export type Owner = { [Field in keyof GuiDiscoveryFile]?: unknown };

export function discoveryPathIn(folder: string): string {
  return resolve(folder, DISCOVERY_FOLDER, GUI_DISCOVERY_FILENAME);
}

/** `undefined` if there is no file. Junk has no fields. A file that cannot be read may be anybody's, so that throws. */
export function ownerOf(path: string): Owner | undefined {
  try {
    return statSync(path).isFile() ? Object(JSON.parse(new TextDecoder().decode(readFileSync(path)))) : {};
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    if (["ENOENT", "ENOTDIR"].includes(Object(error).code)) return undefined;
    throw new UserError(`${path} cannot be read, so it was left alone: ${messageOf(error)}`, CHOOSE_A_FOLDER);
  }
}

/** The port is asked first, because a pid may have been reused, or be that of a container. Silence proves nothing. */
export async function isGone({ url, token, pid, ...owner }: Owner): Promise<boolean> {
  const port = Number(owner.port) || Number(URL.parse(String(url))?.port);
  if (!(port > 0)) return !isAlive(pid);
  const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
  try {
    const reply = await new Promise((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}` };
      const request = { host: "127.0.0.1", port, path: "/health", headers, signal, agent: false };
      get(request, (response) => resolve(json(response))).on("error", reject);
    });
    const { ok, code } = Object(reply);
    if (typeof ok === "boolean" && token) return code === "unauthorized";
  } catch (error) {
    const { code, syscall } = Object(error);
    if (signal.aborted || syscall === "connect") return code === "ECONNREFUSED";
  }
  // What answers there is another program, or a faulty sidecar.
  return !isAlive(pid);
}

/** Refuses unless the file may be replaced, and gives what it holds. A file that `isOurs` is not asked after. */
export async function claim(path: string, isOurs = (_owner: Owner) => false): Promise<Owner | undefined> {
  const owner = ownerOf(path);
  if (!owner || isOurs(owner)) return owner;
  if (!(await isGone(owner))) throw taken(path, owner);
  // Asking took time, in which another sidecar may have come.
  const now = ownerOf(path);
  if (now && !isDeepStrictEqual(now, owner)) throw taken(path, now);
  return now;
}

function taken(path: string, { port }: Owner): UserError {
  return new UserError(
    `${path} belongs to a sidecar that is running${Number(port) ? ` on port ${Number(port)}` : ""}, so it was left alone.`,
    "Stop that sidecar, which may be paused, or choose another folder with --cwd.",
  );
}

/** For a place that has been claimed. The rename keeps the token from following a link, or going to a file's reader. */
export function publish(path: string, file: GuiDiscoveryFile): void {
  const draft = `${path}.${randomUUID()}`;
  try {
    // Not recursive: a project folder that does not exist is a mistake to report.
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), { mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(file, null, 2)}\n`, { mode: 0o600, flag: "wx" });
    renameSync(draft, path);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new UserError(`cannot write ${path}: ${messageOf(error)}`, CHOOSE_A_FOLDER);
  }
}

/** Removes the file, unless somebody else has taken it over. */
export function withdraw(path: string, isOurs: (owner: Owner) => boolean): void {
  try {
    const owner = ownerOf(path);
    if (owner && isOurs(owner)) rmSync(path, { force: true });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

/** Gives the way to remove the file's folder again, if it is not there now and is empty then. */
export function folderRestorer(path: string): () => void {
  const folder = dirname(path);
  const wasThere = existsSync(folder);
  return () => {
    if (!wasThere && existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
  };
}
