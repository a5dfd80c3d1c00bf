// The server under load: the built mock, or the bare `node:http` baseline. Plain JavaScript, so that no loader runs here.
import { once } from "node:events";
import { createServer } from "node:http";
import { setImmediate } from "node:timers/promises";

const [kind, token] = process.argv.slice(2);

async function startBare() {
  const clients = new Set();
  let id = 0;
  const server = createServer((req, res) => {
    if (req.url === "/events") {
      res.writeHead(200, { "content-type": "text/event-stream" }).write(": connected\n\n");
      clients.add(res.on("close", () => clients.delete(res)));
      return;
    }
    const body = JSON.stringify({ ok: true, result: { healthy: true, sessionId: token, approvalMode: "default" } });
    const headers = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };
    res.writeHead(200, { "content-length": Buffer.byteLength(body), ...headers }).end(body);
  });
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
  return {
    port: server.address().port,
    pushEvent(name, payload) {
      const frame = `id: ${++id}\nevent: ${name}\ndata: ${JSON.stringify(payload)}\n\n`;
      for (const client of clients) client.write(frame);
    },
  };
}

const subject =
  kind === "bare" ? await startBare() : await (await import("../../dist/mock-server/index.js")).startMock({ token });

const commands = {
  cpuSeconds() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  },
  async publish({ count, perTurn, length }) {
    for (let sent = 1; sent <= count; sent++) {
      subject.pushEvent("bench", { sent, text: "x".repeat(length) });
      if (sent % perTurn === 0) await setImmediate();
    }
    return count;
  },
  async liveBytes() {
    globalThis.gc();
    await setImmediate();
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  },
};

process.on("message", async ({ command, ...options }) => process.send(await commands[command](options)));
process.on("disconnect", () => process.exit());
process.send(subject.port);
