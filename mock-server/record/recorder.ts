// Fills the tape: with the calls that the proxy reports, and with what a connection of its own sees.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { SidecarEvent, StreamStatus, UclClient } from "../../client/index.ts";
import type { StatePatch } from "../../specs/scenario.ts";
import { messageOf } from "../../specs/user-error.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { STATE_KEYS } from "../core/state.ts";
import { errorCodeOf, mayBelongTo } from "./attribution.ts";
import { type Answer, pruned, type Tape, type TapedCall } from "./tape.ts";

/** How long a reply is held back for its `tool.invoked`, which a sidecar that merges events may never send. */
const INVOKED_WITHIN_MS = 250;

export class Recorder {
  readonly tape: Tape = { tools: new Map(), initialState: {}, calls: [], callEvents: [], effects: [] };
  onChange = () => {};
  readonly #client: UclClient;
  #startedAt: number | undefined;
  #state: JsonObject = {};
  #stateReads = Promise.resolve();
  #stateReadWaits = false;

  constructor(client: UclClient) {
    this.#client = client;
  }

  now(): number {
    return performance.now() - (this.#startedAt ?? 0);
  }

  /** Resolves once the event stream is open. A stream that drops is resumed for as long as the sidecar listens. */
  follow(signal: AbortSignal, onWarning: (message: string) => void): Promise<{ lost: Promise<string> }> {
    return new Promise((opened, failed) => {
      const lost = new Promise<string>((resolve) => {
        const giveUp = (error: unknown) => {
          failed(error);
          resolve(messageOf(error));
        };
        const onStatus = (status: StreamStatus) => {
          if (status.state === "open") opened({ lost });
          else if (status.error.code === "unreachable") giveUp(status.error);
          else failed(status.error);
        };
        const onGap = (cause: string) =>
          cause === "restarted"
            ? giveUp("The sidecar restarted")
            : onWarning("Some events came too fast to be recorded.");
        this.#client.followEvents({ signal, onStatus, onGap, onEvent: (event) => this.#onEvent(event) }).catch(giveUp);
      });
    });
  }

  async begin(): Promise<void> {
    await this.readTools();
    this.tape.initialState = await this.#stateChanges();
    this.#startedAt = performance.now();
  }

  /** A tool that is withdrawn stays on the tape, for the calls that it had. */
  async readTools(): Promise<void> {
    for (const tool of pruned(await this.#client.tools())) this.tape.tools.set(tool.name, tool);
    this.onChange();
  }

  /** Notes how the state has changed, as of `at`. Reads take turns, so that an old state never overtakes a new one. */
  readState(at = this.now()): Promise<void> {
    if (this.#stateReadWaits) return this.#stateReads;
    this.#stateReadWaits = true;
    this.#stateReads = this.#stateReads.then(async () => {
      this.#stateReadWaits = false;
      // What one read misses, the next one finds.
      const state = await this.#stateChanges().catch(() => ({}));
      if (Object.keys(state).length === 0) return;
      this.tape.effects.push({ at, state });
      this.onChange();
    });
    return this.#stateReads;
  }

  #onEvent(event: SidecarEvent): void {
    if (this.#startedAt === undefined) return;
    const { name, data } = pruned(event);
    const at = this.now();
    if (name === "tool.progress" || name === "tool.invoked") {
      const { name: tool, toolCallId, invokeId, partial } = isObject(data) ? data : ({} as JsonObject);
      this.tape.callEvents.push({ at, ends: name === "tool.invoked", name: tool, toolCallId, invokeId, partial });
    } else if (name !== "server-close") {
      this.tape.effects.push({ at, event: { name, payload: data } });
      if (name === "state.changed") void this.readState(at);
    }
    this.onChange();
  }

  /** Returns what to call with the answer. The caller waits for that, so its next call is not blamed for this one. */
  onCall(name: string, { args = {}, invokeId }: JsonObject): (answer?: Answer) => Promise<void> {
    if (!isObject(args)) return async () => {};
    const call: TapedCall = { name, args, invokeId, startedAt: this.now() };
    const earlierEvents = this.tape.callEvents.length;
    this.tape.calls.push(call);
    this.onChange();

    return async (answer) => {
      const endedAt = this.now();
      Object.assign(call, { answer, endedAt });
      this.onChange();
      const executed = answer?.envelope.ok || errorCodeOf(call) === "tool_error";
      const invoked = () =>
        this.tape.callEvents.slice(earlierEvents).find((event) => event.ends && mayBelongTo(call, event));
      while (executed && !invoked() && this.now() < endedAt + INVOKED_WITHIN_MS) await sleep(2);
      await this.readState(invoked()?.at ?? endedAt);
      if (executed && !this.tape.tools.has(name)) await this.readTools().catch(() => {});
    };
  }

  async #stateChanges(): Promise<StatePatch> {
    const before = this.#state;
    const now: JsonObject = { ...pruned(await this.#client.state()) };
    this.#state = now;
    const changed = STATE_KEYS.filter((key) => !isDeepStrictEqual(before[key], now[key]));
    return Object.fromEntries(changed.map((key) => [key, now[key] ?? null]));
  }
}
