import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import cors from "cors";
import { isLoopback } from "../../mock-server/core/access.ts";
import type { Mock } from "../../mock-server/index.ts";
import { relay } from "./relay.ts";
import { newMark } from "./test-mark.ts";

const grant = cors({
  origin: (origin = "", decide) => decide(null, isLoopback(origin.replace(/^https?:\/\//, ""))),
  credentials: true,
});

/** An address of the mock that a page can use: it has CORS also like pi, and its port and token outlive a restart. */
export async function openStableAddress(mock: Mock): Promise<{ url: string; mark: string; close(): void }> {
  const { token } = mock.control;
  const server = createServer((req, res) =>
    grant(req, res, () => {
      const { url = "/", headers } = req;
      // The Vite plugin puts the mark before the path of a request that it hands on.
      const path = url.startsWith(`/${mark}/`) ? url.slice(mark.length + 1) : url;
      const inQuery = new URLSearchParams(path.replace(/^[^?]*/, "")).get("session");
      const hasToken = path !== url || headers.authorization === `Bearer ${token}` || inQuery === token;
      relay(req, res, path, () => ({ origin: mock.origin, token: hasToken ? mock.token : undefined }));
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
