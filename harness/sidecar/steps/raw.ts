// Requests that are written by hand, in ways that an HTTP client does not offer.
import type { Socket } from "node:net";
import type { Traced } from "../../runner/outcomes.ts";
import { within } from "../../runner/waiting.ts";
import { SHOWN_CHARACTERS } from "../wire/limits.ts";
import { BETWEEN_PIECES_MS } from "../wire/request.ts";
import { CANCEL_NOTHING, HEALTH } from "./routes.ts";
import type { Sidecar } from "./sidecar.ts";

/** A request cut in two. */
export type Halves = [sent: string, rest: string];

export function insideHeaders(whole: string): Halves {
  const at = whole.indexOf("\r\n") + 6;
  return [whole.slice(0, at), whole.slice(at)];
}

export function insideBody(whole: string): Halves {
  return [whole.slice(0, -5), whole.slice(-5)];
}

/** Leaves one request inside its headers and one inside its body. Gives the way to finish both. */
export async function halfSend(s: Sidecar): Promise<() => Promise<unknown>> {
  const halves = [insideHeaders(s.written(HEALTH)), insideBody(s.written(CANCEL_NOTHING))];
  const sockets = await Promise.all(halves.map(([sent]) => s.raw(sent)));
  return () => Promise.all(sockets.map((socket, at) => statusOn(socket.end(halves[at]?.[1] ?? ""), 200)));
}

/** The status of the reply on a connection, or `undefined` if none comes within `ms`. */
export function statusOn(socket: Socket, ms: number): Promise<number | undefined> {
  let text = "";
  const status = new Promise<number | undefined>((resolve) => {
    socket.on("close", () => resolve(undefined));
    socket.on("data", (chunk: Buffer) => {
      if (text.length < 12) text += chunk.toString("latin1", 0, 12);
      if (text.length >= 12) resolve(Number(/^HTTP\/1\.[01] (\d{3})/.exec(text)?.[1]) || undefined);
    });
  });
  return within(ms, status);
}

/** Sends the pieces with a pause after each, and gives the status of the reply. */
export async function sendRaw(s: Sidecar, ...pieces: string[]): Promise<Traced & { status: number | undefined }> {
  const socket = await s.raw("");
  const reading = statusOn(socket, s.timeoutMs);
  for (const [index, piece] of pieces.entries()) {
    if (index > 0) await s.pause(BETWEEN_PIECES_MS);
    socket.write(piece);
  }
  const status = await reading;
  s.connections.end(socket);
  const request = pieces
    .join("⟨pause⟩")
    .replaceAll("\r\n", "\n")
    .replace(/(.{120}).+/g, "$1…")
    .slice(0, SHOWN_CHARACTERS);
  return { status, exchange: () => ({ request, response: String(status ?? "(no reply)") }) };
}
