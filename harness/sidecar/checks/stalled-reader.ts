import { once } from "node:events";
import type { Socket } from "node:net";
import { RETAINED_EVENTS } from "../../../specs/protocol/constants.ts";
import { NotRun, Violation } from "../../runner/outcomes.ts";
import { orError, within } from "../../runner/waiting.ts";
import { distinctEvents, emit, resuming, subscribe } from "../steps/events.ts";
import { expectThat } from "../steps/expect.ts";
import { EVENTS } from "../steps/routes.ts";
import { oncePerRun, type Sidecar } from "../steps/sidecar.ts";
import { named, type SseEvent } from "../wire/event-stream.ts";
import { MIB } from "../wire/limits.ts";
import type { Check } from "./check.ts";

/** More than the kernel buffers for one connection, so that the sidecar feels the stall. */
const STALL_MIB = 12;
/** One client is woken after each of these amounts, so a sidecar with a low limit is spared the rest. */
const WAKE_AT_MIB = [16, 48, 128];
const DROPS = "events.drops-stalled-reader";
const SLOW_PATIENCE_MS = 35_000;

/** A client that reads the headers and then no more. */
async function stalledClient(s: Sidecar, cursor: SseEvent): Promise<Socket> {
  const socket = await s.raw({ ...EVENTS, headers: { ...resuming(cursor).headers, connection: "close" } });
  await within(
    s.timeoutMs,
    once(socket, "data").catch(() => {}),
  );
  return socket.pause();
}

/** Reads on, and tells whether the stream turns out to have been ended. */
async function wasDropped(socket: Socket): Promise<boolean> {
  const closed = new Promise((resolve) => socket.resume().once("close", resolve));
  let read: number;
  do {
    read = socket.bytesRead;
    await within(500, closed);
    // Heartbeats and unrelated events are no backlog.
  } while (!socket.closed && socket.bytesRead > read + 100_000);
  return socket.closed;
}

function ballast(mebibytes: number, events: number) {
  const payload = "x".repeat(Math.round((mebibytes * MIB) / events));
  return distinctEvents(events, () => payload);
}

/** Emits past clients that do not read: first with one that does, then on until one of them is found dropped. */
const floodStalledClients = oncePerRun(async (s) => {
  const { live, start } = await subscribe(s);
  live.close();
  // Pushes the large events out of the log, so that the next client is not sent them.
  s.afterwards(() => emit(s, distinctEvents(RETAINED_EVENTS)));
  const clients = await Promise.all(
    WAKE_AT_MIB.map(async (wakeAt) => ({ wakeAt, socket: await stalledClient(s, start) })),
  );
  const heldUp = await orError(Violation, readAlongside(s, start));
  if (heldUp || !s.run.planned.has(DROPS)) return { heldUp };
  let sent = STALL_MIB;
  for (const { wakeAt, socket } of clients) {
    // Many events, since a sidecar may limit a client's queue by count.
    for (; sent < wakeAt; sent++) await emit(s, ballast(1, 128));
    if (socket === clients.at(-1)?.socket) await s.pause(s.run.slow ? SLOW_PATIENCE_MS : s.timeoutMs);
    if (await wasDropped(socket)) return { dropped: true };
    socket.destroy();
  }
  return { dropped: false };
});

/** In steps small enough that a sidecar has no cause to drop the client that reads. */
async function readAlongside(s: Sidecar, cursor: SseEvent): Promise<void> {
  const reader = await s.stream(resuming(cursor), { namesOnly: true });
  for (let sent = 0; sent < STALL_MIB; sent += 0.75) {
    const burst = ballast(0.75, 12);
    await emit(s, burst);
    for (const { name } of burst)
      await reader.expect(`With ${sent} MiB sent past a stalled client, an event`, named(name));
  }
  reader.close();
}

const stalledReaderCheck = (id: string, run: Check["run"]): Check => ({
  id,
  needs: ["emit"],
  alone: true,
  extraMs: () => 120_000,
  run,
});

export const STALLED_READER_CHECKS: Check[] = [
  stalledReaderCheck("events.stalled-reader", async (s) => {
    const { heldUp } = await floodStalledClients(s);
    if (heldUp) throw heldUp;
  }),
  stalledReaderCheck(DROPS, async (s) => {
    const { heldUp, dropped } = await floodStalledClients(s);
    if (heldUp) throw new NotRun("It needs events to get past a stalled client: see events.stalled-reader.");
    expectThat(dropped, `A client that had not read any of ${WAKE_AT_MIB.at(-1)} MiB was still connected.`, {
      shown: [],
    });
  }),
];
