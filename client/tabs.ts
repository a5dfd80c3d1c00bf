// A browser allows six connections to one origin for all its tabs together. So one tab, the holder of a Web Lock,
// reads each stream, and passes what it reads to the others over a BroadcastChannel.

import { UclError } from "./error.ts";
import type { StreamStatus } from "./reconnect.ts";
import { inScope, pause, systemClock } from "./waiting.ts";

/** What the reader of a stream tells its followers. */
export interface News<Value, Update> {
  status?: StreamStatus;
  /** All that is known so far. */
  value?: Value;
  update?: Update;
}

interface Tab<Value, Update> {
  signal: AbortSignal;
  /** Takes the lock from its holder at once, where a tab would otherwise wait for its turn. */
  takesOver: boolean;
  /** Reads the stream for as long as it is this tab's turn. */
  read(turn: AbortSignal, relay?: (news: News<Value, Update>) => void): Promise<void>;
  hear(news: News<Value, Update>): void;
  summary(): News<Value, Update>;
}

/** A turn is known by the time at which it began, so that the last words of an earlier holder can be ignored. */
type Message<Value, Update> =
  | { kind: "ping"; turn: number }
  | { kind: "pong"; turn: number }
  | { kind: "summary" | "news"; turn: number; news: News<Value, Update> };

const PING_MS = 1000;
/** A tab that is hung or stopped in the debugger keeps its lock, and only its silence shows it. */
const UNANSWERED_PINGS = 2;

/** Resolves when the tab's signal aborts, and rejects when its own reading fails for good. */
export async function takeTurns<Value, Update>(secretName: string, tab: Tab<Value, Update>): Promise<void> {
  const name = await digest(secretName);
  if (!(await grantsLocks(name))) return tab.read(tab.signal);
  if (tab.signal.aborted) return;
  const channel = new BroadcastChannel(name);
  const post = (message: Message<Value, Update>) => channel.postMessage(message);
  let turn = 0;
  let isHolder = false;
  let unanswered = 0;
  let steal = tab.takesOver;
  let attempt = new AbortController();

  channel.onmessage = ({ data: message }: MessageEvent<Message<Value, Update>>) => {
    if (isHolder) {
      if (message.kind !== "ping") return;
      return post(
        message.turn === turn ? { kind: "pong", turn } : { kind: "summary", turn, news: pack(tab.summary()) },
      );
    }
    const isNewTurn = message.kind === "summary" && message.turn > turn;
    if (isNewTurn) turn = message.turn;
    if (message.kind === "ping" || message.turn !== turn) return;
    unanswered = 0;
    if (isNewTurn || message.kind === "news") tab.hear(unpack(message.news));
  };

  function ping() {
    if (isHolder) return;
    if (unanswered++ < UNANSWERED_PINGS) return post({ kind: "ping", turn });
    steal = true;
    attempt.abort();
  }

  async function hold(signal: AbortSignal) {
    if (signal.aborted) return;
    isHolder = true;
    turn = Math.max(Date.now(), turn + 1) + Math.random();
    post({ kind: "summary", turn, news: { value: tab.summary().value } });
    await tab.read(signal, (news) => post({ kind: "news", turn, news: pack(news) }));
  }

  await inScope(tab.signal, async (signal) => {
    const pinging = setInterval(ping, PING_MS);
    let frozen: AbortController | undefined;
    function stepAside() {
      isHolder = false;
      frozen = new AbortController();
      attempt.abort();
    }
    // A browser may freeze a hidden tab. Its streams then stand still, though it goes on answering pings.
    document.addEventListener("freeze", stepAside, { signal });
    document.addEventListener("resume", () => frozen?.abort(), { signal });
    signal.addEventListener("abort", () => {
      attempt.abort();
      frozen?.abort();
      clearInterval(pinging);
      channel.close();
    });

    while (!signal.aborted) {
      attempt = new AbortController();
      const own = attempt.signal;
      const held = navigator.locks.request(name, steal ? { steal } : { signal: own }, () => hold(own));
      [steal, isHolder, unanswered] = [false, false, 0];
      ping();
      // An AbortError means that this tab gave up its place in the queue, or that another took the lock.
      await held.catch((error: Error) => (error.name === "AbortError" ? attempt.abort() : Promise.reject(error)));
      if (frozen) await pause(systemClock, Number.POSITIVE_INFINITY, frozen.signal);
    }
  });
}

/** A browser that blocks site data has Web Locks, and refuses each. */
function grantsLocks(name: string): Promise<boolean> {
  return navigator.locks.request(`${name}-trial`, { ifAvailable: true }, () => true).catch(() => false);
}

/** The name holds the token, and any page of the origin can list the locks. */
async function digest(text: string): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return `ucl-${new Uint32Array(hash).join("-")}`;
}

function mapError<Value, Update>(news: News<Value, Update>, map: (error: UclError) => UclError): News<Value, Update> {
  const { status } = news;
  return status?.state === "retrying" ? { ...news, status: { ...status, error: map(status.error) } } : news;
}

/** A structured clone of an `Error` would lose its class and its fields. */
const pack = <Value, Update>(news: News<Value, Update>) =>
  mapError(news, ({ name, code, message, status }) => ({ name, code, message, status }));
const unpack = <Value, Update>(news: News<Value, Update>) =>
  mapError(news, ({ code, message, status }) => new UclError(code, message, { status }));
