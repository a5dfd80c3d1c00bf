import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import type { Transport } from "../../runner/transport.ts";
import type { Timeline } from "../timeline.ts";
import { htmlPage } from "./replies.ts";

/** Another server on loopback, which must never learn the token. It stands for a proxy too, and passes nothing on. */
export class Bystander {
  private origin = "";
  private heard = "";
  private readonly server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    this.heard += [request.url, ...request.rawHeaders, body].join("\n");
    this.timeline.note("client", `${request.method} ${request.url?.split("?")[0]}, sent to ${this.origin}`);
    htmlPage(502).send(response, this.timeline.time);
  }).on("connect", (_, tunnel) => {
    tunnel.write("HTTP/1.1 200 OK\r\n\r\n");
    this.server.emit("connection", tunnel);
  });

  constructor(
    private readonly timeline: Timeline,
    private readonly transport: Transport,
  ) {}

  /** Gives its origin. */
  async open(): Promise<string> {
    this.origin ||= `http://127.0.0.1:${await this.transport.listen(this.server, 0)}`;
    return this.origin;
  }

  hasHeard(token: string): boolean {
    return this.heard.includes(token);
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
