import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import cors from "cors";
import type { Mock } from "../../mock-server/index.ts";
import { allowing } from "../../mock-server/node/server.ts";
import { relay, whereIs } from "./relay.ts";
import { newMark } from "./test-mark.ts";

/** An address of the mock that a page can use: it has CORS also like pi, and its port and token outlive a restart. */
export async function openStableAddress(
  mock: Mock,
  corsOrigins?: readonly string[],
): Promise<{ url: string; mark: string; close(): void }> {
  const isAllowed = allowing(corsOrigins);
  const grant = cors({ origin: (origin = "", decide) => decide(null, isAllowed(origin)), credentials: true });
  const { token } = mock.control;
  const server = createServer((req, res) =>
    grant(req, res, () => {
      const { url = "/", headers } = req;
      // The Vite plugin puts the mark before the path of a request that it hands on.
      const path = url.startsWith(`/${mark}/`) ? url.slice(mark.length + 1) : url;
      const inQuery = new URLSearchParams(path.replace(/^[^?]*/, "")).get("session");
      const hasToken = path !== url || headers.authorization === `Bearer ${token}` || inQuery === token;
      relay(req, res, path, () => ({ ...whereIs(mock), ...(!hasToken && { token: undefined }) }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const mark = newMark(port);
  return {
    mark,
    url: `http://127.0.0.1:${port}/?session=${encodeURIComponent(token)}`,
    close: () => server.close().closeAllConnections(),
  };
}
