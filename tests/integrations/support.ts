import { createServer, preview } from "vite";
import { onTestFinished } from "vitest";

const LOOPBACK = { host: "127.0.0.1", port: 0 };

/** Vite's dev or preview server, on loopback, until the test ends. */
export async function startVite(command, config) {
  const log = [];
  const keep = (line) => log.push(line);
  const customLogger = { info: keep, warn: keep, warnOnce: keep, error: keep, clearScreen() {}, hasErrorLogged() {} };
  const full = { configFile: false, customLogger, server: LOOPBACK, preview: LOOPBACK, ...config };
  const server = command === "dev" ? await (await createServer(full)).listen() : await preview(full);
  onTestFinished(() => server.close());
  return { server, log, origin: new URL(server.resolvedUrls.local[0]).origin };
}
