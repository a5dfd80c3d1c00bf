import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { within } from "../../runner/waiting.ts";

/**
 * Opens a TCP connection, or tries until the signal aborts. A server with a short listen queue (Python's default is 5)
 * drops connections that come in a burst, and TCP would wait a second before it tried again.
 */
export async function connectTo(origin: string, signal: AbortSignal): Promise<Socket> {
  const { hostname, port } = new URL(origin);
  for (let patienceMs = 50; ; patienceMs *= 2) {
    signal.throwIfAborted();
    const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true });
    socket.on("error", () => {});
    if (await within(Math.min(patienceMs, 2000), once(socket, "connect"))) return socket;
    socket.destroy();
  }
}

/** Whether anything accepts connections there. */
export async function accepts(origin: string, timeoutMs: number): Promise<boolean> {
  const socket = await connectTo(origin, AbortSignal.timeout(timeoutMs)).catch(() => undefined);
  socket?.destroy();
  return socket !== undefined;
}
