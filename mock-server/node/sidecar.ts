// A core on a port, with its discovery file.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer as createTcpServer } from "node:net";
import { claim, discoveryPathIn, type Owner, publish, withdraw } from "../../io/discovery-file.ts";
import type { GuiDiscoveryFile } from "../../specs/protocol/contract.ts";
import { listenerOf, type Wrapper } from "../core/api.ts";
import { addressOf } from "../core/exchange.ts";
import type { Core, Settings } from "../core/index.ts";
import { createServer } from "./server.ts";

interface SidecarOptions {
  /** The project folder. Without one, no discovery file is written. */
  cwd?: string;
  /** Where the file goes, in place of the project's `.workflow`. */
  discoveryPath?: string;
  wrappers?: Wrapper[];
  /** Which origins get CORS. By default the loopback ones. */
  originAllowed?(origin: string): boolean;
  /** Whether the discovery file is to name a sidecar that is gone. */
  isStale?(): boolean;
}

export function createSidecar(core: Core, options: SidecarOptions) {
  const { cwd, wrappers, originAllowed, isStale = () => false } = options;
  const { discoveryPath = cwd === undefined ? undefined : discoveryPathIn(cwd) } = options;
  const server = createServer(listenerOf(core, wrappers), originAllowed);
  const discovery = createDiscovery(discoveryPath, core.settings);
  let port = 0;
  let publishedStale: boolean | undefined;
  let closing: Promise<void> | undefined;

  /** Writes the discovery file, unless it stands as it should. */
  async function publish(): Promise<void> {
    if (publishedStale === isStale()) return;
    publishedStale = isStale();
    const file = publishedStale ? await stale(discovery.describe(port)) : discovery.describe(port);
    await discovery.claim(port);
    await discovery.publish(file);
  }

  async function stop(reason: string): Promise<void> {
    await discovery.remove();
    await core.shutdown.run(reason);
    await server.close();
    // Calls that slipped in while the last connections were closing.
    await core.shutdown.endCalls();
  }

  const sever = () => server.http.close().closeAllConnections();

  return {
    server,
    discovery,
    sever,
    publish,
    /** Listens, and then makes itself known. If that fails, it listens no more. */
    async start(wantedPort?: number, announce: (port: number) => Promise<unknown> = publish) {
      port = await server.listen(wantedPort);
      await announce(port).catch((error: unknown) => {
        sever();
        throw error;
      });
      return addressOf(port, core.settings.token);
    },
    /** Stops gracefully. Calling it again waits for the same stop. */
    close: (reason = "shutdown") => (closing ??= stop(reason)),
  };
}

function locationOf(port: number, token: string) {
  const { url } = addressOf(port, token);
  return { port, token, url, eventsUrl: url.replace("/?", "/events?") };
}

/** `.workflow/gui.json`, through which a GUI finds the sidecar. With no path, each method does nothing. */
function createDiscovery(path: string | undefined, { token, sessionId, clock }: Settings) {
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
async function stale(file: GuiDiscoveryFile): Promise<GuiDiscoveryFile> {
  const server = createTcpServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return { ...file, ...locationOf(port, randomUUID()), pid: DEAD_PID };
}
