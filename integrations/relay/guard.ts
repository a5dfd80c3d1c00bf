import type { IncomingMessage } from "node:http";
import { isLoopback } from "../../mock-server/core/access.ts";

const isLoopbackAddress = (address = "") => /^((::ffff:)?127(\.\d+){3}|::1)$/.test(address.trim());

/** Why a request must not get the token added, or `undefined` for one from a page of this server or a local program. */
export function objectionTo({ socket, headers }: IncomingMessage): string | undefined {
  // A tunnel or a reverse proxy connects from this machine on behalf of another.
  const senders = [socket.remoteAddress, ...(headers["x-forwarded-for"]?.toString().split(",") ?? [])];
  if (!senders.every(isLoopbackAddress)) return "The agent is served only to this machine";

  // A site can point its own name at 127.0.0.1, and is then its own origin.
  const host = `${headers.host ?? headers[":authority"]}`;
  if (!isLoopback(host)) return "The agent is served only under localhost and 127.0.0.1";

  const { origin, "sec-fetch-site": site = "none" } = headers;
  const isOwnOrigin = origin === undefined || origin.replace(/^https?:\/\//, "") === host;
  if (!isOwnOrigin || (site !== "same-origin" && site !== "none")) return "The agent is not served to other sites";
  return undefined;
}
