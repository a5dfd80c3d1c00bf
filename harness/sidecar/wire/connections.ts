import type { Socket } from "node:net";
import { Client } from "undici";
import { connectTo } from "./connect.ts";

/** One for all, since making an error for every connection costs more than the request did. */
const CLOSED = new Error("the connection was closed");

/** The connections of one check. They all end when the signal aborts. */
export class Connections {
  private readonly open = new Set<Client | Socket>();
  private readonly idle: Client[] = [];

  constructor(
    private readonly origin: string,
    private readonly signal: AbortSignal,
    private readonly refusalsMs: number,
  ) {
    signal.addEventListener("abort", () => {
      for (const connection of this.open) this.end(connection);
    });
  }

  /** A new connection, which is made when it is first used. */
  fresh(): Client {
    const client = new Client(this.origin, {
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: (_options, done) => {
        connectTo(this.origin, this.signal, this.refusalsMs).then(
          (socket) => done(null, socket),
          (error) => done(error, null),
        );
      },
    });
    this.open.add(client);
    return client;
  }

  async socket(timeoutMs: number): Promise<Socket> {
    const socket = await connectTo(this.origin, AbortSignal.timeout(timeoutMs), this.refusalsMs);
    this.open.add(socket);
    if (this.signal.aborted) this.end(socket);
    return socket;
  }

  takeIdle(): Client | undefined {
    return this.idle.pop();
  }

  keepIdle(client: Client): void {
    this.idle.push(client);
  }

  end(connection: Client | Socket): void {
    if (this.open.delete(connection)) connection.destroy(CLOSED);
  }
}
