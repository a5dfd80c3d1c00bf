// `.workflow/gui.json`, through which a GUI finds the sidecar.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { claim, type Owner, publish, withdraw } from "../../io/discovery-file.ts";
import type { GuiDiscoveryFile } from "../../specs/protocol/contract.ts";
import { addressOf } from "../core/exchange.ts";
import type { Settings } from "../core/index.ts";

function locationOf(port: number, token: string) {
  const { url } = addressOf(port, token);
  return { port, token, url, eventsUrl: url.replace("/?", "/events?") };
}

/** With no path, each method does nothing. */
export function createDiscovery(path: string | undefined, { token, sessionId, clock }: Settings) {
  const isOurs = ({ ownerToken }: Owner): boolean => ownerToken === discovery.ownerToken;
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
    /** Refuses if the file is another sidecar's. One that names the port which this one now holds is not. */
    async claim(port: number): Promise<void> {
      if (path) await claim(path, (owner) => isOurs(owner) || owner.port === port);
    },
    async publish(file: GuiDiscoveryFile): Promise<void> {
      if (path) publish(path, file);
    },
    async remove(): Promise<void> {
      if (path) withdraw(path, isOurs);
    },
  };
  return discovery;
}

/** Above the highest pid that Linux or macOS gives out, and no multiple of four, as those of Windows are. */
const DEAD_PID = 2 ** 22 + 1;

/** What a crash leaves behind. The owner stays the same, so that it still removes the file. */
export async function stale(file: GuiDiscoveryFile): Promise<GuiDiscoveryFile> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return { ...file, ...locationOf(port, randomUUID()), pid: DEAD_PID };
}
