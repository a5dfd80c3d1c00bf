// Notes the calls that the proxy reports, and what a connection of its own sees.
import { EventEmitter, once } from "node:events";
import type { SidecarEvent, UclClient } from "../../client/index.ts";
import type { ToolView } from "../../specs/protocol/wire.ts";
import type { StatePatch } from "../../specs/scenario.ts";
import { isObject, type JsonObject } from "../core/json.ts";
import { asText, literal } from "../scenario/template.ts";
import { createAttribution } from "./attribution.ts";
import type { Clean } from "./clean.ts";
import type { Draft } from "./draft.ts";
import { changesBetween, stateIn, teammateIdsIn, teammatesIn } from "./state-changes.ts";
import type { Effect, TapedCall } from "./tape.ts";

/** How long a reply is held back for its `tool.invoked`, which a sidecar that merges events may never send. */
const INVOKED_WITHIN_MS = 150;
/** How long the recorder waits for what else may explain an effect. */
const SETTLED_AFTER_MS = 300;

/** Refusals that come from the moment or the request, which the mock works out for itself. */
const NOT_THE_TOOLS_DOING: unknown[] = [
  "unauthorized",
  "invalid_body",
  "body_too_large",
  "not_found",
  "not_invocable",
  "invoke_conflict",
  "rate_limited",
];

export interface Answer {
  status: number;
  envelope: JsonObject;
}

export class Recorder {
  readonly #client: UclClient;
  readonly #draft: Draft;
  readonly #clean: Clean;
  readonly #attribution: ReturnType<typeof createAttribution>;
  readonly #runs = new EventEmitter().setMaxListeners(0);
  #startedAt: number | undefined;
  #callsUnderWay = 0;
  #lastCallAt = 0;
  #state: StatePatch = {};
  #stateReads = Promise.resolve();
  /** The times of the read that is under way, and of the one that waits for it. */
  readonly #readTimes: number[] = [];

  constructor(client: UclClient, draft: Draft, clean: Clean) {
    this.#client = client;
    this.#draft = draft;
    this.#clean = clean;
    this.#attribution = createAttribution(draft);
  }

  async begin(): Promise<void> {
    await this.readTools();
    this.#state = await this.#fetchState();
    this.#draft.setInitialState(this.#state);
    this.#attribution.beginWith(teammatesIn(this.#state) ?? []);
    this.#startedAt = performance.now();
  }

  /** Adds to the draft all that is old enough. */
  settle(): void {
    this.#attribution.settle(Math.min(this.#now(), ...this.#readTimes) - SETTLED_AFTER_MS);
  }

  /** Adds the rest. A call that a limit interrupted is left out, since a part of it may be missing. */
  finish(): void {
    for (const call of this.#draft.limit ? [] : this.#attribution.openCalls()) {
      call.endedAt ??= this.#now();
      call.isComplete = true;
    }
    this.#attribution.settle(Infinity);
  }

  async readTools(): Promise<void> {
    for (const view of await this.#client.tools()) {
      if (view?.name && typeof view.name === "string") this.#draft.setTool(this.#cleanFields(view) as ToolView);
    }
  }

  /** Notes how the state has changed, as of `at`. Reads take turns, so that an old state never overtakes a new one. */
  readState(at = this.#now()): Promise<void> {
    if (this.#readTimes.length > 1) return this.#stateReads;
    this.#readTimes.push(at);
    const wasIdle = this.#callsUnderWay === 0;
    this.#stateReads = this.#stateReads.then(async () => {
      // What one read misses, the next one finds.
      const state = await this.#fetchState().catch(() => this.#state);
      // A call that overtook this read is the likely cause of what it found.
      const changedAt = wasIdle ? Math.max(at, this.#lastCallAt) : at;
      for (const { about, teammates, state: patch } of changesBetween(this.#state, state)) {
        if (patch) this.#note({ at: changedAt, state: this.#templates("state", patch) });
        else this.#note({ at, about, teammates: literal(teammates) });
      }
      this.#state = state;
      this.#readTimes.shift();
    });
    return this.#stateReads;
  }

  onEvent({ name, data }: SidecarEvent): void {
    if (this.#startedAt === undefined || name === "server-close") return;
    const at = this.#now();
    const fields = isObject(data) ? data : {};
    if (name === "tool.progress") {
      const partial = this.#draft.values.template(`progress ${fields.name}`, this.#clean(fields.partial ?? null));
      this.#attribution.runs.of(fields, at).progress.push({ at, partial });
    } else if (name === "tool.invoked") {
      this.#attribution.runs.of(fields, at).end = { at, ok: fields.ok };
      this.#runs.emit("end");
    } else {
      const cleaned = this.#clean(data);
      const payload = this.#draft.values.template(`event ${name}`, cleaned);
      const about = teammateIdsIn(cleaned);
      const callId = fields.toolCallId ?? (about.length > 0 ? fields.id : undefined);
      const events = [{ name: literal(this.#clean(name)), payload }];
      this.#note({ at, about, callId, isSend: fields.isSend === true, events });
      // Not only on `state.changed`: pi sends none for teammates.
      void this.readState(at);
    }
  }

  /** Returns what to call with the answer. The caller waits for that, so its next call is not blamed for this one. */
  onCall(name: string, { args = {}, invokeId }: JsonObject): (answer?: Answer) => Promise<void> {
    if (!isObject(args)) return async () => {};
    const call: TapedCall = { name: this.#clean(name), args: this.#clean(args), invokeId, startedAt: this.#now() };
    this.#attribution.onCall(call);
    this.#lastCallAt = call.startedAt;
    this.#callsUnderWay += 1;
    return (answer) => this.#onEnd(call, answer).finally(() => (this.#callsUnderWay -= 1));
  }

  async #onEnd(call: TapedCall, answer: Answer | undefined): Promise<void> {
    if (NOT_THE_TOOLS_DOING.includes(answer?.envelope.code)) return this.#attribution.forget(call);
    call.endedAt = this.#now();
    if (answer) this.#noteAnswer(call, answer);
    const executed = call.ending?.result || call.ending?.error?.code === "tool_error";
    if (executed) await this.#invoked(call);
    call.repliedAt = this.#now();
    await this.readState(call.endedAt);
    if (call.ending && !this.#draft.hasTool(call.name)) await this.readTools().catch(() => {});
    call.isComplete = !this.#draft.limit;
  }

  #noteAnswer(call: TapedCall, { status, envelope }: Answer): void {
    if (envelope.ok) {
      const { toolCallId, content, details, terminate } = Object(envelope.result);
      const parts = this.#templates(`result ${call.name}`, this.#cleanFields({ content, details }));
      call.ending = { result: { ...parts, terminate: typeof terminate === "boolean" ? terminate : undefined } };
      call.toolCallId = toolCallId;
    } else {
      const [code, message] = this.#clean([envelope.code, envelope.error]).map((text) => literal(asText(text ?? "")));
      call.ending = { error: { code, status: status >= 400 && status < 600 ? status : undefined, message } };
    }
    this.#attribution.onAnswer(call);
  }

  async #invoked(call: TapedCall): Promise<void> {
    let signal: AbortSignal | undefined;
    this.#attribution.runs.claim(call);
    while (!call.run?.end && !signal?.aborted) {
      signal ??= AbortSignal.timeout(INVOKED_WITHIN_MS);
      await once(this.#runs, "end", { signal }).catch(() => {});
      this.#attribution.runs.claim(call);
    }
  }

  #note(effect: Effect): void {
    if (!this.#draft.limit) this.#attribution.onEffect(effect);
  }

  #templates(source: string, fields: object): JsonObject {
    return mapFields(fields, (field, key) => this.#draft.values.template(`${source} ${key}`, field));
  }

  /** The names of these fields are the protocol's, and must stay even if the token is one of them. */
  #cleanFields(fields: object): object {
    return mapFields(fields, this.#clean);
  }

  async #fetchState(): Promise<StatePatch> {
    return this.#cleanFields(stateIn(await this.#client.state()));
  }

  #now(): number {
    return performance.now() - (this.#startedAt ?? 0);
  }
}

function mapFields(fields: object, change: (field: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, change(field, key)]));
}
