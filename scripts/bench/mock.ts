// The mock's figures. They run the built package, so build it first.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Figure } from "./figure.ts";
import { inTurns } from "./in-turns.ts";
import { KINDS, openStream, perCpuSecond, requestHealth, TOKEN, withSubject } from "./mock-load.ts";
import { CLI } from "./running-mock.ts";

const GIVE_UP_MS = 30_000;

export async function mockHealth(): Promise<Figure[]> {
  const count = 40_000;
  const [ours = 0, baseline = 0] = await inTurns(5, KINDS, (kind) =>
    withSubject(kind, async (subject) => {
      await requestHealth(subject.port, count / 2);
      return perCpuSecond(subject, count, () => requestHealth(subject.port, count));
    }),
  );
  const [what, unit] = ["Mock, GET /health, journal on", "requests/CPU s"];
  return [
    { what, ours, baseline, unit, baselineName: "bare node:http", target: "0.7 or more", met: ours >= 0.7 * baseline },
  ];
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
    kind === "mock" ? timeToFirstAnswer() : timeOfBareNode(),
  );
  const what = "Mock, from spawn to first answer";
  return [
    {
      what,
      ours,
      baseline,
      unit: "ms",
      baselineName: "node -e 0",
      target: "6 times or less",
      met: ours <= 6 * baseline,
    },
  ];
}

async function timeOfBareNode(): Promise<number> {
  const start = performance.now();
  await once(spawn(process.execPath, ["-e", "0"]), "exit");
  return performance.now() - start;
}

async function timeToFirstAnswer(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const cwd = mkdtempSync(join(tmpdir(), "ucl-bench-"));
  const start = performance.now();
  const child = spawn(process.execPath, [CLI, "mock", "--port", `${port}`, "--token", TOKEN], { cwd });
  const exited = once(child, "exit");
  try {
    // It prints once it listens. Polling the port instead would take CPU from the start that is being timed.
    await once(child.stdout, "data", { signal: AbortSignal.timeout(GIVE_UP_MS) });
    await requestHealth(port, 1, 1);
    return performance.now() - start;
  } finally {
    child.kill();
    await exited;
    rmSync(cwd, { recursive: true });
  }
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
