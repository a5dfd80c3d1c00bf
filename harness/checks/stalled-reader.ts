import { once } from "node:events";
import type { Socket } from "node:net";
import { RETAINED_EVENTS } from "../../specs/protocol/constants.ts";
import { distinctEvents, emit, resuming, subscribe } from "../steps/events.ts";
import { expectThat } from "../steps/expect.ts";
import { EVENTS } from "../steps/routes.ts";
import type { Sidecar } from "../steps/sidecar.ts";
import { within } from "../waiting.ts";
import { named, type SseEvent } from "../wire/event-stream.ts";
import { MIB } from "../wire/limits.ts";
import type { Check } from "./check.ts";

/** More than the kernel buffers for one connection, so that the sidecar feels the stall. */
const STALL_MIB = 12;
/** One client is woken after each of these amounts, so a sidecar with a low limit is spared the rest. */
const WAKE_AT_MIB = [16, 48, 128];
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

/** Pushes the large events out of the log, so that the next client is not sent them. */
function flushLogAfterwards(s: Sidecar): void {
  s.afterwards(() => emit(s, distinctEvents(RETAINED_EVENTS)));
}

export const STALLED_READER_CHECKS: Check[] = [
  {
    id: "events.stalled-reader",
    needs: ["emit"],
    alone: true,
    async run(s) {
      const { live, start } = await subscribe(s);
      live.close();
      flushLogAfterwards(s);
      await stalledClient(s, start);
      const reader = await s.stream(resuming(start), { namesOnly: true });
      for (let sent = 0; sent < STALL_MIB; sent += 0.5) {
        const burst = ballast(0.5, 8);
        await emit(s, burst);
        for (const { name } of burst)
          await reader.expect(`With ${sent} MiB sent past a stalled client, an event`, named(name));
      }
    },
  },
  {
    id: "events.drops-stalled-reader",
    needs: ["emit"],
    alone: true,
    extraMs: () => 120_000,
    async run(s) {
      const { live, start } = await subscribe(s);
      live.close();
      flushLogAfterwards(s);
      const clients = await Promise.all(
        WAKE_AT_MIB.map(async (wakeAt) => ({ wakeAt, socket: await stalledClient(s, start) })),
      );
      let sent = 0;
      for (const { wakeAt, socket } of clients) {
        // Many events, since a sidecar may limit a client's queue by count.
        for (; sent < wakeAt; sent++) await emit(s, ballast(1, 128));
        if (socket === clients.at(-1)?.socket) await s.pause(s.run.slow ? SLOW_PATIENCE_MS : s.timeoutMs);
        if (await wasDropped(socket)) return;
        socket.destroy();
      }
      expectThat(false, `A client that had not read any of ${sent} MiB was still connected.`, { shown: [] });
    },
  },
];
