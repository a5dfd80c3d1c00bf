// A core on a port, with its discovery file.
import { listenerOf, type Wrapper } from "../core/api.ts";
import { addressOf } from "../core/exchange.ts";
import type { Core } from "../core/index.ts";
import { createDiscovery } from "./discovery.ts";
import { createServer } from "./server.ts";
import { stale } from "./stale-discovery.ts";

interface SidecarOptions {
  /** The project folder. Without one, no discovery file is written. */
  cwd?: string;
  wrappers?: Wrapper[];
  /** Which origins get CORS. By default the loopback ones. */
  originAllowed?(origin: string): boolean;
  /** Whether the discovery file is to name a sidecar that is gone. */
  isStale?(): boolean;
}

export function createSidecar(core: Core, { cwd, wrappers, originAllowed, isStale = () => false }: SidecarOptions) {
  const server = createServer(listenerOf(core, wrappers), originAllowed);
  const discovery = createDiscovery(cwd, core.settings);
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

  return {
    server,
    discovery,
    publish,
    async start(wantedPort?: number) {
      port = await server.listen(wantedPort);
      await publish().catch((error: unknown) => {
        server.http.close().closeAllConnections();
        throw error;
      });
      return addressOf(port, core.settings.token);
    },
    /** Stops gracefully. Calling it again waits for the same stop. */
    close: (reason = "shutdown") => (closing ??= stop(reason)),
  };
}
