// Decides which call, if any, caused each effect. It holds only the last moments, and hands the rest to the draft.
import type { JsonObject } from "../core/json.ts";
import type { AddEffects, Draft } from "./draft.ts";
import { STEP_MS } from "./outcomes.ts";
import { createRuns, type Effect, type TapedCall, wasCutShort } from "./tape.ts";

/** How long after a call's end an effect is still put down to it. pi holds events back for 40 ms. */
const AFTERMATH_MS = 100;
/** For how many further calls an event can still name a call by its id. */
const CALLS_REMEMBERED = 1000;
/** How many events may wait for calls that have not ended. */
const MAX_WAITING = 100_000;

/** A call, or the timeline. Effects wait here until there is a place in the draft to add them to. */
interface Cause {
  effects: Effect[];
  add?: AddEffects;
}

/** Whether the caller had it by the call's end: an event before `tool.invoked`, or the state by the time of the reply. */
function cameWith({ endedAt = 0, repliedAt = endedAt }: TapedCall, { at, events }: Effect): boolean {
  return at <= (events ? endedAt : repliedAt);
}

export function createAttribution(draft: Draft) {
  const runs = createRuns();
  const timeline: Cause = { effects: [], add: draft.addToTimeline };
  /** The calls that are not in the draft yet, in the order in which they began. */
  const open = new Map<TapedCall, Cause>();
  const byCallId = new Map<unknown, Cause>();
  const byTeammate = new Map<string, Cause>();
  const names = new Map<string, unknown>();
  const actsByItself = new Set<string>();
  let undecided: Effect[] = [];
  let lastOfTeammate = { at: -Infinity, cause: timeline };

  /** The first to end of the calls that were running, or else one that had just ended, or else one that still runs. */
  function causeByTime(at: number, mayBe = (_call: TapedCall) => true): Cause | undefined {
    const begun = [...open.keys()].filter((call) => call.startedAt <= at && mayBe(call));
    const endOf = (call: TapedCall) => call.endedAt ?? Infinity;
    // A call that is cancelled again on replay would never reach its effects.
    const answered = begun.filter((call) => !wasCutShort(call)).sort((a, b) => endOf(a) - endOf(b));
    const justEnded = answered.findLast((call) => endOf(call) < at && at <= endOf(call) + AFTERMATH_MS);
    const running = begun.findLast(({ endedAt }) => endedAt === undefined);
    const newer = running && running.startedAt > (justEnded?.startedAt ?? -Infinity) ? running : justEnded;
    const call = answered.find((call) => at <= endOf(call)) ?? newer;
    return call && open.get(call);
  }

  /**
   * For a teammate that no call started. It follows a call that names it from then on. Another call gets this one
   * effect, unless its tool only reads and the teammate is known to act by itself.
   */
  function causeWithoutCall(id: string, at: number): Cause {
    const handles = [id, names.get(id)];
    const naming = causeByTime(at, ({ args }) =>
      Object.values(args)
        .flat()
        .some((arg) => arg && handles.includes(arg)),
    );
    if (naming) byTeammate.set(id, naming);
    const cause = naming ?? causeByTime(at, ({ name }) => !actsByItself.has(id) || draft.isMutating(name));
    if (!cause) actsByItself.add(id);
    return cause ?? timeline;
  }

  /** What a teammate does follows the call that started it, or the last one that sent it a message. */
  function causeOf({ at, about = [], callId, isSend }: Effect): Cause {
    const [id] = about;
    if (id === undefined) {
      const withTeammate = at - lastOfTeammate.at < STEP_MS ? lastOfTeammate.cause : timeline;
      return byCallId.get(callId) ?? causeByTime(at) ?? withTeammate;
    }
    const known = about.map((id) => byTeammate.get(id)).find(Boolean);
    // The state may show a teammate before the event that names its call has come.
    const named = () => byCallId.get(undecided.find((other) => other.callId && other.about?.[0] === id)?.callId);
    const followed = (isSend ? (causeByTime(at) ?? known) : (known ?? named() ?? causeByTime(at))) ?? timeline;
    for (const other of about) if (other === id || !byTeammate.has(other)) byTeammate.set(other, followed);
    const cause = followed === timeline ? causeWithoutCall(id, at) : followed;
    lastOfTeammate = { at, cause };
    return cause;
  }

  function addToDraft(call: TapedCall, cause: Cause): void {
    open.delete(call);
    runs.claim(call, true);
    const isOwn = (effect: Effect) => !wasCutShort(call) && cameWith(call, effect);
    const addLater = draft.addCall(call, cause.effects.filter(isOwn));
    if (addLater) cause.effects = cause.effects.filter((effect) => !isOwn(effect));
    cause.add = (!wasCutShort(call) && addLater) || draft.addToTimeline;
  }

  return {
    runs,
    /** No call started the teammates that are there from the start. */
    beginWith(teammates: Iterable<[string, JsonObject]>): void {
      for (const [id, { name }] of teammates) {
        byTeammate.set(id, timeline);
        names.set(id, name);
      }
    },
    onEffect: (effect: Effect) => void undecided.push(effect),
    onCall: (call: TapedCall) => void open.set(call, { effects: [] }),
    onAnswer(call: TapedCall): void {
      const cause = open.get(call);
      if (cause && call.toolCallId !== undefined) byCallId.set(call.toolCallId, cause);
      if (byCallId.size > CALLS_REMEMBERED) byCallId.delete(byCallId.keys().next().value);
    },
    /** For a request that turns out to be no call of a tool. */
    forget(call: TapedCall): void {
      const cause = open.get(call);
      if (cause) cause.add = draft.addToTimeline;
      undecided.push(...(cause?.effects.splice(0) ?? []));
      open.delete(call);
    },
    openCalls: () => [...open.keys()],
    /** Adds to the draft what happened up to `time`, of which nothing more will be learnt. */
    settle(time: number): void {
      const touched = new Set<Cause>();
      undecided.sort((a, b) => a.at - b.at);
      for (const effect of undecided.filter(({ at }) => at <= time)) {
        const cause = causeOf(effect);
        cause.effects.push(effect);
        touched.add(cause);
      }
      undecided = undecided.filter(({ at }) => at > time);
      for (const [call, cause] of open) {
        if (!call.isComplete || (call.endedAt ?? 0) + AFTERMATH_MS > time) continue;
        addToDraft(call, cause);
        touched.add(cause);
      }
      for (const cause of touched) cause.add?.(cause.effects.splice(0));

      const effects = [...open.values()].reduce((sum, cause) => sum + cause.effects.length, 0);
      if (effects + runs.keepFor([...open.keys()], time) > MAX_WAITING) {
        draft.limit ??= `${MAX_WAITING.toLocaleString("en")} events during calls that have not ended`;
      }
    },
  };
}
