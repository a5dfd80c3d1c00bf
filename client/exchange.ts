import type { Clock } from "../specs/clock.ts";
import type { GuiEnvelope } from "../specs/protocol/contract.ts";
import type { Endpoint } from "./endpoint.ts";
import { UclError } from "./error.ts";

/** All that one request needs. */
export interface Link extends Endpoint {
  fetch: typeof fetch;
  clock: Clock;
  /** How long any one wait for the sidecar may take; 0 sets no limit. */
  patienceMs: number;
  /** The same limit for a stream. */
  silenceMs: number;
  signal?: AbortSignal;
  credentials?: "omit";
}

/** One request and its reply. Each failure is a `UclError`, or the reason of the link's signal. */
export class Exchange {
  readonly #link: Link;
  readonly #hangUp = new AbortController();
  readonly #abort = () => this.#hangUp.abort(this.#link.signal?.reason);

  constructor(link: Link) {
    link.signal?.throwIfAborted();
    link.signal?.addEventListener("abort", this.#abort);
    this.#link = link;
  }

  send(path: string, init: { method?: string; body?: string; headers?: Record<string, string> }): Promise<Response> {
    const { base, token, fetch, credentials } = this.#link;
    const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const { signal } = this.#hangUp;
    return this.wait(fetch(base + path, { ...init, headers, credentials, redirect: "manual", signal }));
  }

  /** Waits for something that the network owes us. */
  async wait<T>(pending: Promise<T>, lost: "unreachable" | "disconnected" = "unreachable"): Promise<T> {
    const { base, file, clock, patienceMs } = this.#link;
    const giveUp = () => this.#hangUp.abort(new UclError("timeout", `${base} sent nothing for ${patienceMs} ms`));
    const callOff = patienceMs > 0 ? clock.after(patienceMs, giveUp) : undefined;
    try {
      return await pending;
    } catch (cause) {
      this.#hangUp.signal.throwIfAborted();
      if (lost === "disconnected") throw new UclError(lost, `The connection to ${base} broke`, { cause });
      throw new UclError(lost, `No answer from ${base}${file ? `: ${file.path} may be stale` : ""}`, { cause });
    } finally {
      callOff?.();
    }
  }

  /** The result in the reply's envelope. */
  async unwrap<T>(response: Response): Promise<T> {
    const { status } = response;
    const envelope = parseJson(await this.wait(response.text(), "disconnected")) as GuiEnvelope<T> | undefined;
    if (response.ok && envelope?.ok === true) return envelope.result;
    if (envelope?.ok !== false) {
      throw new UclError("invalid_reply", `${this.#link.base} answered ${status} with no UCL envelope`, { status });
    }
    const message = String(envelope.error);
    const { base, token } = this.#link;
    const safe = envelope.code === "unauthorized" && token ? `${base} refused the token` : message;
    throw new UclError(envelope.code ?? "unknown", safe, { status });
  }

  close(): void {
    this.#link.signal?.removeEventListener("abort", this.#abort);
    this.#hangUp.abort();
  }
}

/** A GET, or with a body a POST. */
export async function request<T>(link: Link, path: string, body?: object): Promise<T> {
  const init = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const exchange = new Exchange(link);
  try {
    return await exchange.unwrap<T>(await exchange.send(path, init ?? {}));
  } finally {
    exchange.close();
  }
}

/** `undefined` for what is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
