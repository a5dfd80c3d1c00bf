import { join } from "node:path";
import { Agent, request } from "undici";
import { CLI, whileServing } from "../project.ts";
import { type Figure, MOCK, node, PEAK_MEMORY, peakMbOf, withServer } from "./measure.ts";

const CALLS = 50_000;
const CALLERS = 4;

/** The longest that any of these calls took. Each has arguments of its own, so each is saved. */
async function slowestCall(origin: string, token: string, count: number): Promise<number> {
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

async function record(folder: string, token: string, count: number) {
  const recorder = node(...PEAK_MEMORY, CLI, "record", folder, "--out", join(folder, `${count}.yaml`));
  const slowest = await whileServing(recorder, /(?<=^Point the GUI at )\S+/, (at) => slowestCall(at, token, count));
  const { stdout } = await recorder;
  if (!stdout.replaceAll(",", "").includes(`${count} calls`)) throw new Error(`Not every call was saved: ${stdout}`);
  return { slowest, peakMb: peakMbOf(await recorder) };
}

export function recordFigures(): Promise<Figure[]> {
  return withServer(MOCK, async ({ folder, origin, token }) => {
    const direct = await slowestCall(origin, token, CALLS);
    const [short, long] = [await record(folder, token, CALLS / 10), await record(folder, token, CALLS)];
    return [
      {
        what: "Slowest of 50,000 calls through `record`",
        ours: long.slowest,
        unit: "ms",
        baseline: ["straight to the mock", direct],
        target: { most: 200 },
      },
      {
        what: "Peak memory of `record` over 50,000 calls",
        ours: long.peakMb,
        unit: "MB",
        baseline: ["over 5,000", short.peakMb],
        target: { times: 2 },
      },
    ];
  });
}
