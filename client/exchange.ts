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

/** Waits for more of a reply, within the link's patience. */
export type Wait = <T>(pending: Promise<T>) => Promise<T>;

/** One request, which is hung up once `read` ends. Each failure is a `UclError`, or the reason of the link's signal. */
export async function exchange<Result>(
  { base, token, file, fetch, credentials, clock, patienceMs, signal }: Link,
  path: string,
  init: { method?: string; body?: string; headers?: Record<string, string> },
  read: (response: Response, wait: Wait) => Promise<Result>,
): Promise<Result> {
  const hangUp = new AbortController();
  const giveUp = () => hangUp.abort(new UclError("timeout", `${base} sent nothing for ${patienceMs} ms`));

  async function wait<T>(pending: Promise<T>, code = "disconnected", message = `The connection to ${base} broke`) {
    const callOff = patienceMs > 0 ? clock.after(patienceMs, giveUp) : undefined;
    try {
      return await pending;
    } catch (cause) {
      hangUp.signal.throwIfAborted();
      throw new UclError(code, message, { cause });
    } finally {
      callOff?.();
    }
  }

  const abort = () => hangUp.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", abort);
  try {
    const headers = { ...init.headers, ...(token && { authorization: `Bearer ${token}` }) };
    const sent = fetch(base + path, { ...init, headers, credentials, redirect: "manual", signal: hangUp.signal });
    const noAnswer = `No answer from ${base}${file ? `: ${file.path} may be stale` : ""}`;
    return await read(await wait(sent, "unreachable", noAnswer), wait);
  } finally {
    signal?.removeEventListener("abort", abort);
    hangUp.abort();
  }
}

/** The result in the reply's envelope. */
export async function unwrap<T>({ base, token }: Link, response: Response, wait: Wait): Promise<T> {
  const { status } = response;
  const envelope = parseJson(await wait(response.text())) as GuiEnvelope<T> | undefined;
  if (response.ok && envelope?.ok === true) return envelope.result;
  if (envelope?.ok !== false) {
    throw new UclError("invalid_reply", `${base} answered ${status} with no UCL envelope`, { status });
  }
  const message = envelope.code === "unauthorized" && token ? `${base} refused the token` : String(envelope.error);
  throw new UclError(envelope.code ?? "unknown", message, { status });
}

/** A GET, or with a body a POST. */
export async function request<T>(link: Link, path: string, body?: object): Promise<T> {
  const init = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  return exchange(link, path, init ?? {}, (response, wait) => unwrap<T>(link, response, wait));
}

/** `undefined` for what is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
