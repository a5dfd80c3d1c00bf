import { once } from "node:events";
import type { Socket } from "node:net";
import { Client } from "undici";
import type { Round } from "../../runner/suite.ts";

/** What Windows and macOS answer when the listen queue is full, and every system when nothing listens. */
const REFUSALS = ["ECONNREFUSED", "ECONNRESET"];
/** One for all, since making an error for every connection costs more than the request did. */
const CLOSED = new Error("the connection was closed");

export interface Address extends Pick<Round, "time" | "transport"> {
  origin: string;
  timeoutMs: number;
  /** How long connections may be refused before the sidecar counts as gone. By default, half the time-out. */
  refusalsMs?: number;
}

/**
 * Opens a connection. A server with a short listen queue (Python's default is 5) cannot take those that come in a burst.
 * Linux drops them, and TCP would wait a second before it knocked again. Other systems refuse them for a while.
 */
async function connectTo(address: Address, signal?: AbortSignal, limitMs = address.timeoutMs): Promise<Socket> {
  const { time, transport, origin, timeoutMs, refusalsMs = timeoutMs / 2 } = address;
  const { hostname, port } = new URL(origin);
  const elapsed = time.stopwatch();
  for (let knockMs = 50; elapsed() <= limitMs; knockMs = Math.min(knockMs * 2, 2000)) {
    signal?.throwIfAborted();
    const socket = transport.connect(hostname.replace(/^\[|\]$/g, ""), Number(port || 80)).on("error", () => {});
    try {
      if (await time.within(knockMs, once(socket, "connect"))) return socket;
    } catch (error) {
      if (!REFUSALS.includes(Object(error).code) || elapsed() >= refusalsMs) throw error;
      await time.pause(Math.min(knockMs / 5, 50) * (0.5 + Math.random()));
    }
    socket.destroy();
  }
  throw new Error(`no connection was accepted within ${limitMs} ms`);
}

/** Whether anything accepts connections there. */
export async function accepts(address: Address, refusalsMs = 0): Promise<boolean> {
  const socket = await connectTo({ ...address, refusalsMs }).catch(() => undefined);
  socket?.destroy();
  return socket !== undefined;
}

/** The connections of one check. They all end when the signal aborts. */
export class Connections {
  private readonly open = new Set<Client | Socket>();
  private readonly sockets = new WeakMap<Client, Socket>();
  /** Those that a later request may use. */
  readonly idle: Client[] = [];
  /** Those on which a reply came that no request was waiting for. */
  readonly overfed = new Set<Client | undefined>();

  constructor(
    private readonly address: Address,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener("abort", () => {
      for (const connection of this.open) this.end(connection);
    });
  }

  /** A new connection, which is made when it is first used. */
  fresh(): Client {
    const client: Client = new Client(this.address.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (_options, done) => {
        // The request has a time-out of its own.
        connectTo(this.address, this.signal, Number.POSITIVE_INFINITY).then(
          (socket) => {
            this.sockets.set(client, socket);
            done(null, socket);
          },
          (error) => done(error, null),
        );
      },
    });
    client.on("disconnect", (_origin, _targets, { name, message }) => {
      if (name === "HTTPParserError" || message === "bad response") this.overfed.add(client);
    });
    this.open.add(client);
    return client;
  }

  async socket(): Promise<Socket> {
    const socket = await connectTo(this.address, this.signal);
    this.open.add(socket);
    if (this.signal.aborted) this.end(socket);
    return socket;
  }

  /** As a client does that crashes, or closes with bytes unread. */
  reset(client: Client): void {
    const socket = this.sockets.get(client);
    if (socket && !socket.destroyed) socket.resetAndDestroy();
  }

  end(connection: Client | Socket): void {
    if (this.open.delete(connection)) connection.destroy(CLOSED);
  }
}
