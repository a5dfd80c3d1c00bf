// All that the core knows of a transport. An adapter makes a request and a wire, and hands both to a listener.
import type { JsonObject } from "./json.ts";

export interface Request {
  method: string;
  /** With the query. */
  url: string;
  path: string;
  /** With names in lower case. */
  headers: Record<string, string | string[] | undefined>;
  /** The body in the pieces in which it came, up to the first that takes it past `limit` bytes. */
  read(limit: number): Promise<Uint8Array[]>;
  /** Calls back when the client has gone or has had its answer. */
  onClose(listener: () => void): void;
  /** Whether it is a CORS preflight that the adapter has granted. */
  preflight?: boolean;
  /** The adapter's own request, which the core does not look at. */
  raw?: unknown;
  /** The first parameter of its route, decoded, once that has been found. */
  param?: string;
  /** Set once it has been read. */
  body?: JsonObject;
}

export interface Reply {
  status: number;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: string | Uint8Array;
}

/** The way back to one client. */
export interface Wire {
  send(reply: Reply): void;
  /** Begins a reply that comes in pieces. */
  open(status: number, headers: Reply["headers"]): void;
  /** It returns a promise if the next piece must wait. */
  write(piece: string | Uint8Array): void | Promise<void>;
  /** `abruptly` loses the connection after what has been written, and `reset` does so at once. */
  end(how?: "cleanly" | "abruptly" | "reset"): void;
}

export type Listener = (request: Request, wire: Wire) => void;

export function queryOf({ url }: Request): URLSearchParams {
  const start = url.indexOf("?");
  return new URLSearchParams(start < 0 ? "" : url.slice(start));
}

/** Where a server is. `url` carries the token. */
export function addressOf(port: number, token: string) {
  const origin = `http://127.0.0.1:${port}`;
  return { url: `${origin}/?session=${encodeURIComponent(token)}`, origin, port, token };
}
