import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";
import { type Listener, listenersOn } from "../process/listeners.ts";

/** Every way in which the harness reaches a sidecar, or lets a client reach it. */
export interface Transport {
  /** Begins to connect. */
  connect(host: string, port: number): Socket;
  /** Listens on loopback, and gives the port. 0 takes any free one. */
  listen(server: Server, port: number): Promise<number>;
  listenersOn(port: number): Promise<Listener[]>;
}

export const TCP: Transport = {
  connect: (host, port) => connect({ host, port, noDelay: true }),
  async listen(server, port) {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return (server.address() as AddressInfo).port;
  },
  listenersOn,
};
