// `.workflow/gui.json`, through which a GUI finds the sidecar.
import { randomUUID } from "node:crypto";
import { claim, type Owner, publish, withdraw } from "../../io/discovery-file.ts";
import type { GuiDiscoveryFile } from "../../specs/protocol/contract.ts";
import { addressOf } from "../core/exchange.ts";
import type { Settings } from "../core/index.ts";

export function locationOf(port: number, token: string) {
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
