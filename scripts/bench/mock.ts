// The mock's figures. They run the built package, so build it first.
import type { Socket } from "node:net";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { KINDS, openStream, perCpuSecond, requestHealth, TOKEN, withSubject } from "./mock-load.ts";
import { timeOfNode, timeToFirstAnswer } from "./mock-process.ts";

const GIVE_UP_MS = 30_000;

async function requestsPerSecond(port: number, seconds: number): Promise<number> {
  const [header, url] = [`Authorization: Bearer ${TOKEN}`, `http://127.0.0.1:${port}/health`];
  const { stdout } = await execa`wrk -t1 -c32 -d${seconds}s -H ${header} ${url}`;
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`Some requests failed:\n${stdout}`);
  return Number(/Requests\/sec: *([\d.]+)/.exec(stdout)?.[1]);
}

export async function mockHealth(): Promise<Figure[]> {
  const [ours = 0, baseline = 0] = await inTurns(5, KINDS, (kind) =>
    withSubject(kind, async ({ port }) => {
      await requestsPerSecond(port, 1);
      return requestsPerSecond(port, 3);
    }),
  );
  const [what, unit] = ["Mock, GET /health, journal on", "requests/s"];
  const met = ours >= 0.75 * baseline;
  return [{ what, ours, baseline, unit, baselineName: "bare node:http", target: "0.75 or more", met }];
}

/** One event in each turn of the event loop, which leaves the mock nothing to batch. */
export async function mockBroadcast(): Promise<Figure[]> {
  const [clients, count] = [1000, 150];
  let lost = 0;
  const [ours = 0, baseline = 0] = await inTurns(5, KINDS, (kind) =>
    withSubject(kind, async (subject) => {
      const sockets = await Promise.all(Array.from({ length: clients }, () => openStream(subject.port)));
      async function broadcast(count: number): Promise<void> {
        const missed = Promise.all(sockets.map((socket) => eventsMissed(socket, count)));
        await subject.ask("publish", { count, perTurn: 1, length: 100 });
        for (const events of await missed) lost += events;
      }
      await broadcast(count / 3);
      const rate = await perCpuSecond(subject, clients * count, () => broadcast(count));
      for (const socket of sockets) socket.destroy();
      return rate;
    }),
  );
  const [what, unit] = [`Events to 1,000 clients (${lost} lost)`, "events/CPU s"];
  const met = lost === 0 && ours >= 0.8 * baseline;
  return [{ what, ours, baseline, unit, baselineName: "bare node:http", target: "0.8 or more, none lost", met }];
}

/** Each event holds one closing brace, and nothing else on the stream does. */
async function eventsMissed(socket: Socket, count: number): Promise<number> {
  let missing = count;
  const complete = new AbortController();
  const tally = (chunk: Buffer) => {
    for (let at = chunk.indexOf("}"); at >= 0; at = chunk.indexOf("}", at + 1)) missing -= 1;
    if (missing <= 0) complete.abort();
  };
  socket.on("data", tally).resume();
  await setTimeout(GIVE_UP_MS, undefined, complete).catch(() => {});
  socket.off("data", tally);
  return Math.abs(missing);
}

export async function mockStartup(): Promise<Figure[]> {
  const [ours = 0, baseline = 0] = await inTurns(15, KINDS, (kind) =>
    kind === "mock" ? timeToFirstAnswer() : timeOfNode("0"),
  );
  const what = "Mock, from spawn to first answer";
  return [
    {
      what,
      ours,
      baseline,
      unit: "ms",
      baselineName: "node -e 0",
      target: "4 times or less",
      met: ours <= 4 * baseline,
    },
  ];
}

export function mockMemory(): Promise<Figure[]> {
  const batch = 100_000;
  return withSubject("mock", async (subject) => {
    const stalled: Socket[] = [];
    const megabytes: number[] = [];
    for (let done = 0; done < 1_000_000; done += batch) {
      // A new one for each batch, since the mock drops them. If it did not, each would hold all that came after it.
      stalled.push(await openStream(subject.port));
      await subject.ask("publish", { count: batch, perTurn: 100, length: 200 });
      await requestHealth(subject.port, batch);
      megabytes.push((await subject.ask("liveBytes")) / 1e6);
    }
    for (const socket of stalled) socket.destroy();
    const [baseline = 0, ours = 0] = [megabytes[0], megabytes.at(-1)];
    const what = "Mock's live memory after 1,000,000 requests and events, with stalled readers";
    const met = ours <= 1.1 * baseline;
    return [{ what, ours, baseline, unit: "MB", baselineName: "after 100,000", target: "1.1 times or less", met }];
  });
}
