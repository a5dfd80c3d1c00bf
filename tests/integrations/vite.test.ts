import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { request } from "undici";
import { describe, expect, it } from "vitest";
import { createClient } from "../../client/index.ts";
import { ucl } from "../../integrations/vite.ts";
import { eventually, follow, mockAndClient, QUICK } from "../client/support.ts";
import { scratchFolder } from "../support/cli.ts";
import { startVite } from "./support.ts";

async function served(command, options, root = scratchFolder()) {
  const vite = await startVite(command, { root, plugins: [ucl(options)] });
  return { ...vite, root, client: createClient({ url: vite.origin + (options.path ?? "/ucl"), ...QUICK }) };
}

async function get(url, headers) {
  const { statusCode: status, headers: replied, body } = await request(url, { headers });
  return { status, location: replied.location, text: await body.text() };
}

describe.each(["dev", "preview"])("vite %s", (command) => {
  it("runs the mock, reloads its scenario, links to the inspector, and stops it", async () => {
    const root = scratchFolder();
    const save = (text) => writeFileSync(join(root, "app.yaml"), text);
    save("state: { goal: first }");
    const { client, server, log, origin } = await served(command, { scenario: "app.yaml", like: "pi" }, root);
    const seen = follow(client.followState);
    await eventually(() => expect(seen.latest?.goal).toBe("first"));
    save("stat: {}");
    await eventually(() => expect(log.join("\n")).toMatch(/app\.yaml.*stat/s));
    save("state: { goal: second }");
    await eventually(() => expect(seen.latest.goal).toBe("second"));

    server.printUrls();
    expect(log.at(-1)).toContain(`Inspector: ${origin}/ucl/inspector`);
    expect((await get(`${origin}/ucl/inspector`, { "sec-fetch-dest": "empty" })).status).toBe(404);
    const inspector = createClient({ url: (await get(`${origin}/ucl/inspector`)).location });
    const { scenario, sidecar } = await inspector.get("/api/status");
    expect(scenario.name).toBe("app.yaml");
    expect(log.join("\n")).not.toContain(sidecar.token);
    await server.close();
    await expect(inspector.get("/api/status")).rejects.toMatchObject({ code: "unreachable" });
  });

  it("serves the path below the base too, and tells a page of each outage", async () => {
    const root = scratchFolder();
    writeFileSync(join(root, "base.yaml"), "tools: { slow: { hold: here } }");
    const plugins = [ucl({ scenario: { extends: "base.yaml" } })];
    const { origin } = await startVite(command, { root, base: "/app/", plugins });
    const client = createClient({ url: `${origin}/app/ucl` });
    const control = createClient({ url: (await get(`${origin}/app/ucl/inspector`)).location });
    for (const [path, body] of [
      ["/api/disrupt", { disruption: "drop-calls" }],
      ["/api/stop", { crash: true }],
    ]) {
      const lost = expect(client.invoke("slow")).rejects.toMatchObject({ status: 502, code: "unreachable" });
      await control.post("/api/holds/reached", { name: "here", timeoutMs: 30_000 });
      await control.post(path, body);
      await lost;
      await control.post("/api/holds/release", { name: "here" });
    }
    await expect(client.health()).rejects.toMatchObject({ status: 503, message: "The sidecar has crashed." });
    await control.post("/api/start");
    expect((await get(`${origin}/ucl/health`)).status).toBe(200);
    await control.post("/api/faults", { errors: [{ route: "/events", drop: true }] });
    const asEventSource = { accept: "text/event-stream", "cache-control": "no-cache" };
    await expect(get(`${origin}/ucl/events`, asEventSource)).rejects.toThrow();
  });

  it("waits for an agent, passes on a dropped stream, and follows a restart", async () => {
    const { client, root } = await served(command, { discovery: ".", path: "/agent/" });
    const seen = follow(client.followState);
    await eventually(() => expect(seen.statuses).toContain("no_discovery"));
    const { mock } = await mockAndClient({ cwd: root, like: "pi" });
    await seen.opened();
    await mock.disrupt("drop-streams");
    await seen.opened(2);
    expect(seen.statuses).toContain("disconnected");

    await mock.restart();
    expect((await client.invoke("conformance-echo", { text: "é" })).details).toEqual({ text: "é" });
    await eventually(() => expect(seen.latest.sessionId).toBe(mock.sessionId));
  });

  it("adds the token only for its own pages and for programs on this machine", async () => {
    const root = scratchFolder();
    const { mock } = await mockAndClient({ cwd: root });
    const { origin, server } = await served(command, { discovery: "." }, root);
    const health = async (headers) => (await get(`${origin}/ucl/health`, headers)).status;
    const refused = [
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
      { origin: "https://example.com" },
      { origin: "http://127.0.0.1:1" },
      { origin: "null" },
      { host: "example.com" },
      { host: "192.0.2.7" },
      { "x-forwarded-for": "192.0.2.7" },
    ];
    expect(await Promise.all(refused.map(health))).toEqual(refused.map(() => 403));

    // The server listens on loopback only, so another machine's address is simulated.
    let remoteAddress = "::ffff:192.0.2.7";
    server.httpServer.prependListener("request", ({ socket }) =>
      Object.defineProperty(socket, "remoteAddress", { value: remoteAddress, configurable: true }),
    );
    expect(await health({})).toBe(403);
    expect(mock.journal({ kind: "exchange" })).toEqual([]);
    remoteAddress = "::ffff:127.0.0.1";
    expect([await health({}), await health({ origin, "sec-fetch-site": "same-origin" })]).toEqual([200, 200]);
  });
});

it("serves no page the discovery file, nor what Vite itself denies", async () => {
  const root = scratchFolder();
  const { mock } = await mockAndClient({ cwd: root });
  const copies = [".workflow/gui.json.42.kept", ".workflow/.gui.json.swp", ".workflow/draft.tmp"];
  for (const name of [".env", "public.txt", ...copies])
    writeFileSync(join(root, name), readFileSync(mock.discoveryPath));
  const { origin } = await served("dev", { discovery: "." }, root);
  const leaks = async (path) => (await get(origin + encodeURI(path))).text.includes(mock.token);
  const paths = [
    ...copies.map((name) => `/${name}`),
    "/.workflow/gui.json",
    "/.workflow/gui.json?import&raw",
    `/@fs${mock.discoveryPath}`,
    "/.env",
  ];
  expect(await Promise.all(paths.map(leaks))).toEqual(paths.map(() => false));
  expect(await leaks("/public.txt")).toBe(true);
});

it("names an agent that has died, and lets an EventSource come back", async () => {
  const { origin, root, client } = await served("preview", { discovery: "." });
  const { mock } = await mockAndClient({ cwd: root });
  const file = readFileSync(mock.discoveryPath);
  await mock.close();
  writeFileSync(mock.discoveryPath, file);
  await Promise.all([
    expect(client.health()).rejects.toMatchObject({ status: 503, code: "unreachable" }),
    expect(get(`${origin}/ucl/events`, { accept: "text/event-stream", "cache-control": "no-cache" })).rejects.toThrow(),
  ]);
});

it("has a new mock after Vite restarts, and has stopped the last", async () => {
  const { server, client, origin } = await served("dev", {});
  const before = await client.health();
  const inspector = createClient({ url: (await get(`${origin}/ucl/inspector`)).location });
  await server.restart();
  const after = await createClient({ url: `${server.resolvedUrls.local[0]}ucl` }).health();
  expect(after.sessionId).not.toBe(before.sessionId);
  await expect(inspector.get("/api/status")).rejects.toMatchObject({ code: "unreachable" });
});

it("names a mistake in its options", async () => {
  expect(() => ucl({ discovery: ".", scenario: "empty" })).toThrow("both discovery");
  expect(() => ucl({ path: "/" })).toThrow("must be like /ucl");
  await expect(served("preview", { scenario: "missing.yaml" })).rejects.toThrow("missing.yaml: no such file");
  await expect(served("preview", { senario: "empty" })).rejects.toThrow("no option senario");
});
