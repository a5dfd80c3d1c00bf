import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { newToken } from "../ids.ts";
import type { PartOverrides } from "../sidecar.ts";
import type { World } from "../world.ts";

/** Above the highest pid that Linux or macOS gives out, and no multiple of four, as those of Windows are. */
const DEAD_PID = 2 ** 22 + 1;

/** Publishes what a crash leaves behind. The owner stays this sidecar, so that it still removes the file. */
export function staleDiscoveryParts(world: World): PartOverrides {
  return {
    discovery: (discovery) => ({
      ...discovery,
      async publish(file) {
        if (!world.faults.staleDiscovery) return discovery.publish(file);
        const [port, token] = [await closedPort(), newToken()];
        const at = (route: string) => `http://127.0.0.1:${port}${route}?session=${token}`;
        await discovery.publish({ ...file, port, token, pid: DEAD_PID, url: at("/"), eventsUrl: at("/events") });
      },
    }),
  };
}

async function closedPort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
