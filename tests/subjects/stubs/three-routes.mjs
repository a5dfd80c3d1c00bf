// A first draft of a sidecar: three routes, a token, and a discovery file. ROUTES names the three.
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";

const [token, sessionId] = [randomUUID(), randomUUID()];
const state = { workflow: null, todos: [], goal: null, plan: null, teammates: null, swarm: null, approvalMode: null };
const results = { "/health": { healthy: true, sessionId }, "/tools": [], "/state": { ...state, sessionId } };
const routes = (process.env.ROUTES ?? "/health /tools /state").split(" ");

const server = createServer((request, response) => {
  const url = new URL(request.url, "http://127.0.0.1");
  function send(status, body) {
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }
  const given = request.headers.authorization?.replace("Bearer ", "") ?? url.searchParams.get("session");
  if (given !== token && !process.env.OPEN) return send(403, { ok: false, error: "no", code: "unauthorized" });
  if (!routes.includes(url.pathname)) {
    if (process.env.OPEN) return response.writeHead(404).end(`<h1>No ${url.pathname}</h1>`);
    return send(404, { ok: false, error: `There is no ${url.pathname}`, code: "not_found" });
  }
  if (url.pathname === "/events")
    return response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
  send(200, { ok: true, result: results[url.pathname] });
});

server.listen(0, "127.0.0.1", () => {
  const { port } = server.address();
  const [url, eventsUrl] = ["", "events"].map((path) => `http://127.0.0.1:${port}/${path}?session=${token}`);
  const file = { version: 1, ownerToken: randomUUID(), port, token, sessionId, url, eventsUrl, pid: process.pid };
  mkdirSync(".workflow", { recursive: true });
  writeFileSync(".workflow/gui.json", JSON.stringify({ ...file, startedAt: new Date().toISOString() }));
});
