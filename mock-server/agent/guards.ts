// What stands between the agent's code and the core.
import { messageOf } from "../../specs/user-error.ts";

/** A value as a client would receive it. It throws for what JSON cannot hold, or would turn into an empty object. */
export function asSent<T>(value: T): T {
  function whole(key: string, inner: unknown): unknown {
    const isLost = inner instanceof Map || inner instanceof Set || (key === "" && typeof inner === "function");
    if (isLost) throw new Error(`JSON cannot hold ${key || "the value"}, which is a ${inner.constructor.name}`);
    return inner;
  }
  return JSON.parse(JSON.stringify(value, whole) ?? "null");
}

/** For a callback whose failure no reply can carry, and which would otherwise end the agent. */
export function warningOnFailure<Args extends unknown[]>(what: string, callback: (...args: Args) => unknown) {
  const warn = (error: unknown) => process.emitWarning(`${what} failed: ${messageOf(error)}`);
  return (...args: Args): void => void (async () => callback(...args))().catch(warn);
}

const guards = new WeakMap<object, EventListener>();

function guardOf(listener: EventListenerOrEventListenerObject): EventListener {
  const hear = (event: Event) =>
    "handleEvent" in listener ? listener.handleEvent(event) : listener.call(event.target, event);
  if (!guards.has(listener)) guards.set(listener, warningOnFailure("An abort listener", hear));
  return guards.get(listener) as EventListener;
}

/** Node takes a throw in an abort listener for an uncaught one, so a client's cancel could end the agent. */
export function withGuardedListeners(signal: AbortSignal): AbortSignal {
  for (const method of ["addEventListener", "removeEventListener"] as const) {
    signal[method] = (
      type: string,
      listener: EventListenerOrEventListenerObject,
      options?: EventListenerOptions | boolean,
    ) => EventTarget.prototype[method].call(signal, type, listener && guardOf(listener), options);
  }
  return signal;
}
