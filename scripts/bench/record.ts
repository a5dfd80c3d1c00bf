// The recorder's figures. They run the built package, so build it first.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaNode } from "execa";
import { Agent, request } from "undici";
import { resolveTarget } from "../../harness/sidecar/target.ts";
import type { Figure } from "./figure.ts";
import { CLI, withRunningMock } from "./running-mock.ts";

const CALLS = 50_000;
const CALLERS = 4;
const TELL_PEAK_MEMORY = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

/** The longest that any of these calls took. Each has arguments of its own, so each is saved. */
async function slowestCall(origin: string, token: string | undefined, count: number): Promise<number> {
  const dispatcher = new Agent();
  const headers = { authorization: `Bearer ${token}` };
  let [sent, slowest] = [0, 0];
  async function caller(): Promise<void> {
    while (sent < count) {
      const body = JSON.stringify({ args: { text: `call ${sent++}` } });
      const start = performance.now();
      const reply = await request(`${origin}/tools/conformance-echo`, { method: "POST", headers, body, dispatcher });
      await reply.body.dump();
      if (reply.statusCode !== 200) throw new Error(`A call was answered with ${reply.statusCode}`);
      slowest = Math.max(slowest, performance.now() - start);
    }
  }
  await Promise.all(Array.from({ length: CALLERS }, caller)).finally(() => dispatcher.close());
  return slowest;
}

async function record(folder: string, token: string | undefined, count: number) {
  const out = join(mkdtempSync(join(tmpdir(), "ucl-record-")), "recorded.yaml");
  const recorder = execaNode(CLI, ["record", folder, "--out", out], { nodeOptions: ["--import", TELL_PEAK_MEMORY] });
  try {
    let slowest = 0;
    for await (const line of recorder) {
      const origin = /^Point the GUI at (\S+)/.exec(line)?.[1];
      if (origin) slowest = await slowestCall(origin, token, count).finally(() => recorder.kill("SIGINT"));
    }
    const { stdout, stderr } = await recorder;
    if (!stdout.replaceAll(",", "").includes(`${count} calls`)) throw new Error(`Not every call was saved: ${stdout}`);
    return { slowest, peakMb: Number(stderr) / 1000, fileMb: statSync(out).size / 1e6 };
  } finally {
    rmSync(join(out, ".."), { recursive: true });
  }
}

export function recordFigures(): Promise<Figure[]> {
  return withRunningMock([], async (folder) => {
    const { origin, token } = resolveTarget(folder, {});
    const direct = await slowestCall(origin, token, CALLS);
    const [short, long] = [await record(folder, token, CALLS / 10), await record(folder, token, CALLS)];
    return [
      {
        what: "Slowest of 50,000 calls through `record`",
        ours: long.slowest,
        baseline: direct,
        unit: "ms",
        baselineName: "straight to the mock",
        target: "200 ms or less",
        met: long.slowest <= 200,
      },
      {
        what: `Peak memory of \`record\` over 50,000 calls (a file of ${long.fileMb.toFixed(1)} MB)`,
        ours: long.peakMb,
        baseline: short.peakMb,
        unit: "MB",
        baselineName: "over 5,000",
        target: "2 times or less",
        met: long.peakMb <= 2 * short.peakMb,
      },
    ];
  });
}
