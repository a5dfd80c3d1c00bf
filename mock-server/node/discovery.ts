// `.workflow/gui.json`, through which a GUI finds the sidecar.
import { randomUUID } from "node:crypto";
import { lstat, mkdir, readFile, rm } from "node:fs/promises";
import { get } from "node:http";
import { dirname, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { replaceFile } from "../../io/write-file.ts";
import { DISCOVERY_FOLDER } from "../../specs/protocol/constants.ts";
import { GUI_DISCOVERY_FILENAME, type GuiDiscoveryFile } from "../../specs/protocol/contract.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { addressOf } from "../core/exchange.ts";
import type { Settings } from "../core/index.ts";
import { isObject } from "../core/json.ts";

const ANSWER_WITHIN_MS = 2000;

export function locationOf(port: number, token: string) {
  const { url } = addressOf(port, token);
  return { port, token, url, eventsUrl: url.replace("/?", "/events?") };
}

export const discoveryPathIn = (cwd?: string) =>
  cwd === undefined ? undefined : resolve(cwd, DISCOVERY_FOLDER, GUI_DISCOVERY_FILENAME);

/** With no project folder there is no path, and each method does nothing. */
export function createDiscovery(cwd: string | undefined, { token, sessionId, clock }: Settings) {
  const path = discoveryPathIn(cwd);
  const discovery = {
    path,
    /** Names this start of the sidecar. */
    ownerToken: randomUUID() as string,
    describe: (port: number): GuiDiscoveryFile => ({
      version: 1,
      ownerToken: discovery.ownerToken,
      ...locationOf(port, token),
      sessionId,
      pid: process.pid,
      startedAt: new Date(clock.now()).toISOString(),
    }),
    /** Refuses if the file is that of a sidecar that still answers. */
    async checkVacant(): Promise<void> {
      const file = path && (await readDiscovery(path));
      if (!file || !(await answers(file))) return;
      throw new UserError(
        `${path} belongs to a sidecar that is running on port ${file.port}`,
        "Stop that sidecar, or choose another folder with --cwd.",
      );
    },
    async publish(file: GuiDiscoveryFile): Promise<void> {
      if (!path) return;
      await writePrivately(path, `${JSON.stringify(file, null, 2)}\n`).catch((error: unknown) => {
        throw new UserError(
          `cannot write ${path}: ${messageOf(error)}`,
          "Choose a folder that exists and can be written, with --cwd.",
        );
      });
    },
    /** Leaves a file that another sidecar has taken over. */
    async remove(): Promise<void> {
      if (path && (await readDiscovery(path))?.ownerToken === discovery.ownerToken) await rm(path, { force: true });
    },
  };
  return discovery;
}

async function writePrivately(path: string, text: string): Promise<void> {
  // Not recursive: a project folder that does not exist is a mistake to report.
  await mkdir(dirname(path), { mode: 0o700 }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EEXIST") throw error;
  });
  // The token must not follow a link, or go to the owner of a stale file.
  await rm(path, { force: true });
  await replaceFile(path, text, 0o600);
}

async function readDiscovery(path: string): Promise<Partial<GuiDiscoveryFile> | undefined> {
  try {
    if (!(await lstat(path)).isFile()) return undefined;
    return JSON.parse(new TextDecoder().decode(await readFile(path)));
  } catch {
    return undefined;
  }
}

/** A pid cannot tell whether a sidecar lives: pids are reused, and zombies linger. */
async function answers({ port, token }: Partial<GuiDiscoveryFile>): Promise<boolean> {
  if (typeof port !== "number" || port <= 0) return false;
  try {
    const envelope = await new Promise((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}` };
      const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
      const request = { host: "127.0.0.1", port, path: "/health", headers, signal, agent: false };
      get(request, (res) => resolve(json(res))).on("error", reject);
    });
    return isObject(envelope) && envelope.ok === true;
  } catch {
    return false;
  }
}
