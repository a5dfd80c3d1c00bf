// Requests that are written by hand: in pieces, unfinished, or one behind another.

import type { Socket } from "node:net";
import { clip } from "../../runner/outcomes.ts";
import { BETWEEN_PIECES_MS, type Request } from "../http/exchange.ts";
import { MIB, SHOWN_CHARACTERS } from "../http/limits.ts";
import { expectThat } from "./expect.ts";
import { rowsOf } from "./routes.ts";
import { HEALTH, hasBody } from "./rows.ts";
import type { Sidecar } from "./sidecar.ts";

/** A request cut in two: inside its body or, if it has none, inside its headers. */
function halvesOf(s: Sidecar, request: Request): [sent: string, rest: string] {
  const whole = s.written(request);
  const at = hasBody(request) ? -5 : whole.indexOf("\r\n") + 6;
  return [whole.slice(0, at), whole.slice(at)];
}

/** Leaves one request inside its headers and one on each route inside its body. Gives the way to finish them. */
export async function halfSend(s: Sidecar): Promise<() => Promise<unknown>> {
  const halves = [HEALTH, ...rowsOf(s, "bodies")].map((row) => halvesOf(s, row));
  const sockets = await Promise.all(halves.map(([sent]) => s.raw(sent)));
  return () => Promise.all(sockets.map((socket, at) => statusesOn(s, socket.end(halves[at]?.[1] ?? ""), 200)));
}

/** The statuses of the replies on a connection: `count` of them, or as many as come before it closes or within `ms`. */
export async function statusesOn(s: Sidecar, socket: Socket, ms: number, count = 1): Promise<number[]> {
  let text = "";
  const statuses = () => [...text.matchAll(/HTTP\/1\.[01] (\d{3})/g)].map(([, status]) => Number(status));
  const over = new Promise((resolve) => {
    socket.on("close", resolve).on("data", (chunk: Buffer) => {
      if (text.length < MIB && statuses().length < count) text += chunk.toString("latin1");
      if (statuses().length >= count) resolve(undefined);
    });
  });
  await s.time.within(ms, over);
  return statuses().slice(0, count);
}

/** Sends the pieces with a pause after each. The replies must have these statuses, unless it closes after the first. */
export async function expectStatuses(s: Sidecar, what: string, due: number[], pieces: string[]): Promise<void> {
  const socket = await s.raw("");
  const reading = statusesOn(s, socket, s.timeoutMs, due.length);
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) await s.pause(BETWEEN_PIECES_MS);
    socket.write(piece);
  }
  const [statuses, hasClosed] = [await reading, socket.destroyed];
  s.connections.end(socket);
  // A reset can take the reply before it along.
  const isRight = due.every((status, at) => statuses[at] === status || (hasClosed && due[1] && !statuses[at]));
  // A stream or a call may have passed a lawful limit.
  if (!isRight && (what.includes("/events") || statuses.includes(429))) s.doubt();
  const sent = pieces.join("⟨pause⟩").replaceAll("\r\n", "\n");
  const request = clip(sent.replace(/(.{120}).+/g, "$1…"), SHOWN_CHARACTERS);
  const actual = statuses.join(" and ") || "no reply";
  expectThat(isRight, `${what} got ${statuses.length === 1 && due[1] ? "only " : ""}${actual}.`, {
    ...{ expected: due.join(" and "), actual, allowedMs: s.timeoutMs },
    shown: [{ exchange: () => ({ request, response: actual }) }],
    scope: what.replace(/\/tools\/[\w-]+/, "/tools/:name"),
  });
}

/** Leaves each route's request inside its headers or its body, before its reply, and inside that. */
export async function dropConnections(s: Sidecar, how: "destroy" | "resetAndDestroy"): Promise<void> {
  for (const row of rowsOf(s)) {
    const whole = s.written(row);
    (await s.raw(whole))[how]();
    const [inside] = halvesOf(s, row);
    const [unfinished, answered] = [await s.raw(inside), await s.raw(whole)];
    // By the time that the later request is answered, the sidecar is reading the earlier one.
    await statusesOn(s, answered, 200);
    for (const socket of [unfinished, answered]) if (!socket.destroyed) socket[how]();
  }
}
