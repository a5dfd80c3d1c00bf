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

export type Recorder = ReturnType<typeof createRecorder>;

export function createRecorder(client: UclClient, draft: Draft, clean: Clean) {
  const attribution = createAttribution(draft);
  const { runs } = attribution;
  const runEnds = new EventEmitter().setMaxListeners(0);
  let startedAt: number | undefined;
  let callsUnderWay = 0;
  let lastCallAt = 0;
  let state: StatePatch = {};
  let stateReads = Promise.resolve();
  /** The times of the read that is under way, and of the one that waits for it. */
  const readTimes: number[] = [];

  const now = () => performance.now() - (startedAt ?? 0);
  /** The names of these fields are the protocol's, and must stay even if the token is one of them. */
  const cleanFields = (fields: object): object => mapFields(fields, clean);
  const fetchState = async (): Promise<StatePatch> => cleanFields(stateIn(await client.state()));
  const templates = (source: string, fields: object) =>
    mapFields(fields, (field, key) => draft.template(`${source} ${key}`, field));

  function note(effect: Effect): void {
    if (!draft.limit) attribution.onEffect(effect);
  }

  async function readTools(): Promise<void> {
    for (const view of await client.tools()) {
      if (view?.name && typeof view.name === "string") draft.setTool(cleanFields(view) as ToolView);
    }
  }

  /** Notes how the state has changed, as of `at`. Reads take turns, so that an old state never overtakes a new one. */
  function readState(at = now()): Promise<void> {
    if (readTimes.length > 1) return stateReads;
    readTimes.push(at);
    const wasIdle = callsUnderWay === 0;
    stateReads = stateReads.then(async () => {
      // What one read misses, the next one finds.
      const next = await fetchState().catch(() => state);
      // A call that overtook this read is the likely cause of what it found.
      const changedAt = wasIdle ? Math.max(at, lastCallAt) : at;
      for (const { about, teammates, state: patch } of changesBetween(state, next)) {
        if (patch) note({ at: changedAt, state: templates("state", patch) });
        else note({ at, about, teammates: literal(teammates) });
      }
      state = next;
      readTimes.shift();
    });
    return stateReads;
  }

  function onEvent({ name, data }: SidecarEvent): void {
    if (startedAt === undefined || name === "server-close") return;
    const at = now();
    const fields = isObject(data) ? data : {};
    if (name === "tool.progress") {
      const partial = draft.template(`progress ${fields.name}`, clean(fields.partial ?? null));
      runs.of(fields, at).progress.push({ at, partial });
    } else if (name === "tool.invoked") {
      runs.of(fields, at).end = { at, ok: fields.ok };
      runEnds.emit("end");
    } else {
      const cleaned = clean(data);
      const about = teammateIdsIn(cleaned);
      const callId = fields.toolCallId ?? (about.length > 0 ? fields.id : undefined);
      const events = [{ name: literal(clean(name)), payload: draft.template(`event ${name}`, cleaned) }];
      note({ at, about, callId, isSend: fields.isSend === true, events });
      // Not only on `state.changed`: pi sends none for teammates.
      void readState(at);
    }
  }

  async function onEnd(call: TapedCall, answer: Answer | undefined): Promise<void> {
    if (NOT_THE_TOOLS_DOING.includes(answer?.envelope.code)) return attribution.forget(call);
    call.endedAt = now();
    if (answer) noteAnswer(call, answer);
    const executed = call.ending?.result || call.ending?.error?.code === "tool_error";
    if (executed) await invoked(call);
    call.repliedAt = now();
    await readState(call.endedAt);
    if (call.ending && !draft.hasTool(call.name)) await readTools().catch(() => {});
    call.isComplete = !draft.limit;
  }

  function noteAnswer(call: TapedCall, { status, envelope }: Answer): void {
    if (envelope.ok) {
      const { toolCallId, content, details, terminate } = Object(envelope.result);
      const parts = templates(`result ${call.name}`, cleanFields({ content, details }));
      call.ending = { result: { ...parts, terminate: typeof terminate === "boolean" ? terminate : undefined } };
      call.toolCallId = toolCallId;
    } else {
      const [code, message] = clean([envelope.code, envelope.error]).map((text) => literal(asText(text ?? "")));
      call.ending = { error: { code, status: status >= 400 && status < 600 ? status : undefined, message } };
    }
    attribution.onAnswer(call);
  }

  async function invoked(call: TapedCall): Promise<void> {
    let signal: AbortSignal | undefined;
    runs.claim(call);
    while (!call.run?.end && !signal?.aborted) {
      signal ??= AbortSignal.timeout(INVOKED_WITHIN_MS);
      await once(runEnds, "end", { signal }).catch(() => {});
      runs.claim(call);
    }
  }

  return {
    readTools,
    readState,
    onEvent,
    async begin(): Promise<void> {
      await readTools();
      state = await fetchState();
      draft.setInitialState(state);
      attribution.beginWith(teammatesIn(state) ?? []);
      startedAt = performance.now();
    },
    /** Returns what to call with the answer. The caller waits for that, so its next call is not blamed for this one. */
    onCall(name: string, { args = {}, invokeId }: JsonObject): ((answer?: Answer) => Promise<void>) | undefined {
      if (!isObject(args)) return undefined;
      const call: TapedCall = { name: clean(name), args: clean(args), invokeId, startedAt: now() };
      attribution.onCall(call);
      lastCallAt = call.startedAt;
      callsUnderWay += 1;
      return (answer) => onEnd(call, answer).finally(() => (callsUnderWay -= 1));
    },
    /** Adds to the draft all that is old enough. */
    settle: () => attribution.settle(Math.min(now(), ...readTimes) - SETTLED_AFTER_MS),
    /** Adds the rest. A call that a limit interrupted is left out, since a part of it may be missing. */
    finish(): void {
      for (const call of draft.limit ? [] : attribution.openCalls()) {
        call.endedAt ??= now();
        call.isComplete = true;
      }
      attribution.settle(Infinity);
    },
  };
}

function mapFields(fields: object, change: (field: unknown, key: string) => unknown): JsonObject {
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, change(field, key)]));
}
