// A core on a port, with its discovery file.
import { discoveryPathIn } from "../../io/discovery-file.ts";
import { listenerOf, type Wrapper } from "../core/api.ts";
import { addressOf } from "../core/exchange.ts";
import type { Core } from "../core/index.ts";
import { createDiscovery, stale } from "./discovery.ts";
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
