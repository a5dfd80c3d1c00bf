// How fast `startSidecar` and the mock answer, and what they keep. It needs `wrk`.
import { writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { type Figure, inTurns, MOCK, PEAK_MEMORY, peakMbOf, type Served, withServer } from "./measure.ts";

const BARE = `import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
const server = createServer((_, response) => {
  const body = JSON.stringify({ ok: true, result: { healthy: true, sessionId: "bare" } });
  response.writeHead(200, { "content-type": "application/json", "content-length": body.length }).end(body);
}).listen(0, "127.0.0.1", () => {
  mkdirSync(".workflow");
  writeFileSync(".workflow/gui.json", JSON.stringify(server.address()));
  console.log("listening");
});`;
const CALL = `wrk.method = "POST"\nwrk.body = '{"args":{"text":"hello"}}'`;
const LIBRARY = `import(url.pathToFileURL(process.argv[1])).then(() => console.log("listening"))`;
const SERVERS = [
  { name: "`startSidecar`", args: ["-e", LIBRARY, resolve("fixtures/node-sidecar/agent.mjs")], share: 0.8 },
  { name: "the mock", args: MOCK, share: 0.7 },
];

/** How many requests were answered in that time. */
async function wrk({ origin, token }: Served, path: string, seconds: number, ...flags: string[]): Promise<number> {
  const load = ["-t1", "-c32", `-d${seconds}s`, "-H", `Authorization: Bearer ${token}`, ...flags];
  const { stdout } = await execa("wrk", [...load, origin + path]);
  if (stdout.includes("Non-2xx")) throw new Error(`Some requests were refused:\n${stdout}`);
  return Number(/(\d+) requests in/.exec(stdout)?.[1]);
}

const healthRateOf = (args: string[]) => () =>
  withServer(args, async (served) => {
    await wrk(served, "/health", 1);
    return (await wrk(served, "/health", 3)) / 3;
  });

/** Each call pushes an event, and one client of the stream never reads. */
function peakOverCalls(args: string[], count: number): Promise<number> {
  return withServer([...PEAK_MEMORY, ...args], async (served) => {
    const script = join(served.folder, "call.lua");
    writeFileSync(script, CALL);
    const stalled = connect(Number(new URL(served.origin).port), "127.0.0.1").on("error", () => {});
    stalled.pause().write(`GET /events?session=${served.token} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n`);
    for (let sent = 0; sent < count; ) sent += await wrk(served, "/tools/conformance-echo", 2, "-c8", "-s", script);
    stalled.destroy();
    served.server.kill();
    return peakMbOf(await served.server);
  });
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
