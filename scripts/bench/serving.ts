// How fast the library and the mock answer, and what they keep. It needs `wrk`.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { execa } from "execa";
import { discoveryPathIn, ownerOf } from "../../io/discovery-file.ts";
import { inEmptyProject } from "../package/install.ts";
import { CLI, type Figure, inTurns, PEAK_MEMORY } from "./measure.ts";

const BARE = `import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
const server = createServer((_, response) => {
  const body = JSON.stringify({ ok: true, result: { healthy: true, sessionId: "bare" } });
  response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
}).listen(0, "127.0.0.1", () => {
  mkdirSync(".workflow");
  writeFileSync(".workflow/gui.json", JSON.stringify(server.address()));
});`;
const CALL = `wrk.method = "POST"\nwrk.body = '{"args":{"text":"hello"}}'`;
const SERVERS = [
  { name: "the library", args: [resolve("fixtures/node-sidecar/agent.mjs")], share: 0.8 },
  { name: "the mock", args: [CLI, "mock"], share: 0.7 },
];

interface Served {
  port: number;
  token: string;
  folder: string;
}

/** Runs a server for as long as `use` takes, and gives its peak memory in MB too. */
function withServer<T>(args: string[], use: (served: Served) => Promise<T>): Promise<[T, peakMb: number]> {
  return inEmptyProject(async ({ folder }) => {
    const options = { cwd: folder, env: { CI: "1" }, reject: false };
    const server = execa(process.execPath, [...PEAK_MEMORY.nodeOptions, ...args], options);
    const published = () => ownerOf(discoveryPathIn(folder));
    for (let tries = 0; tries < 200 && !published()?.port; tries++) await pause(50);
    const served = { port: Number(published()?.port), token: String(published()?.token), folder };
    return [await use(served).finally(() => server.kill()), Number((await server).stderr) / 1024];
  });
}

/** How many requests were answered in that time. */
async function wrk({ port, token }: Served, path: string, seconds: number, ...flags: string[]): Promise<number> {
  const load = ["-t1", "-c32", `-d${seconds}s`, "-H", `Authorization: Bearer ${token}`, ...flags];
  const { stdout } = await execa("wrk", [...load, `http://127.0.0.1:${port}${path}`]);
  if (stdout.includes("Non-2xx")) throw new Error(`Some requests were refused:\n${stdout}`);
  return Number(/(\d+) requests in/.exec(stdout)?.[1]);
}

const healthRateOf = (args: string[]) => async () => {
  const [count] = await withServer(args, (served) => wrk(served, "/health", 1).then(() => wrk(served, "/health", 3)));
  return count / 3;
};

/** Each call pushes an event, and one client of the stream never reads. */
async function peakOverCalls(args: string[], count: number): Promise<number> {
  const [, peakMb] = await withServer(args, async (served) => {
    const script = join(served.folder, "call.lua");
    writeFileSync(script, CALL);
    const stalled = connect(served.port, "127.0.0.1").on("error", () => {});
    stalled.pause().write(`GET /events?session=${served.token} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`);
    for (let sent = 0; sent < count; ) sent += await wrk(served, "/tools/conformance-echo", 2, "-c8", "-s", script);
    stalled.destroy();
  });
  return peakMb;
}

export async function healthFigures(): Promise<Figure[]> {
  const bareArgs = ["--input-type=module", "-e", BARE];
  const [bare = 0, ...rates] = await inTurns(9, ...[bareArgs, ...SERVERS.map(({ args }) => args)].map(healthRateOf));
  return SERVERS.map(({ name, share }, at) => ({
    what: `GET /health on ${name}`,
    ours: rates[at] ?? 0,
    unit: "a second",
    baseline: ["bare node:http", bare],
    target: { share },
  }));
}

export async function memoryFigures(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { name, args } of SERVERS) {
    figures.push({
      what: `Peak memory of ${name} over a million calls`,
      ours: await peakOverCalls(args, 1_000_000),
      unit: "MB",
      baseline: ["over 100,000", await peakOverCalls(args, 100_000)],
      target: { times: 1.25 },
    });
  }
  return figures;
}
