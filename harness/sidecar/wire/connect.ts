import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { stopwatch, within } from "../../runner/waiting.ts";

/** What Windows and macOS answer when the listen queue is full, and every system when nothing listens. */
const REFUSALS = ["ECONNREFUSED", "ECONNRESET"];

/**
 * Opens a TCP connection, or tries until the signal aborts. A server with a short listen queue (Python's default is 5)
 * cannot take connections that come in a burst. Linux drops them, and TCP would wait a second before it tried again.
 * Other systems refuse them, so a refusal is final only after `refusalsMs`.
 */
export async function connectTo(origin: string, signal: AbortSignal, refusalsMs: number): Promise<Socket> {
  const { hostname, port } = new URL(origin);
  const elapsed = stopwatch();
  for (let patienceMs = 50; ; patienceMs = Math.min(patienceMs * 2, 2000)) {
    signal.throwIfAborted();
    const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port || 80), noDelay: true });
    socket.on("error", () => {});
    try {
      if (await within(patienceMs, once(socket, "connect"))) return socket;
    } catch (error) {
      if (!REFUSALS.includes(Object(error).code) || elapsed() >= refusalsMs) throw error;
      await pause(Math.min(patienceMs / 5, 50) * (0.5 + Math.random()));
    }
    socket.destroy();
  }
}

/** Whether anything accepts connections there. */
export async function accepts(origin: string, timeoutMs: number, refusalsMs = 0): Promise<boolean> {
  const socket = await connectTo(origin, AbortSignal.timeout(timeoutMs), refusalsMs).catch(() => undefined);
  socket?.destroy();
  return socket !== undefined;
}
