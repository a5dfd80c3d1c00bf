import { EventEmitter, once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { UserError } from "../../../specs/user-error.ts";
import { stopwatch, within } from "../../runner/waiting.ts";

/** What Windows and macOS answer when the listen queue is full, and every system when nothing listens. */
const REFUSALS = ["ECONNREFUSED", "ECONNRESET"];
/** The machine has no port, file or memory left for one more connection. */
const SHORTAGES = ["EADDRNOTAVAIL", "EADDRINUSE", "EMFILE", "ENFILE", "ENOBUFS", "ENOMEM"];

/** Emits the error under the name of the host. A shortage is the whole machine's, whichever request meets it. */
const shortages = new EventEmitter().setMaxListeners(0);

/** Tells of each connection to that host that this machine could not make, until the returned function is called. */
export function onShortage(hostname: string, listener: (error: UserError) => void): () => void {
  shortages.on(hostname, listener);
  return () => void shortages.off(hostname, listener);
}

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
      const { code } = Object(error);
      if (SHORTAGES.includes(code)) {
        const message = `This machine could not open a connection to ${origin} (${code}), which is no fault of the sidecar's.`;
        shortages.emit(
          hostname,
          new UserError(message, "It is out of ports or open files. Run again when it has less load."),
        );
      }
      if (!REFUSALS.includes(code) || elapsed() >= refusalsMs) throw error;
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
