import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { GuiDiscoveryFile } from "../../specs/protocol/contract.ts";
import { locationOf } from "./discovery.ts";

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
