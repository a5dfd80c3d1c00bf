import type { ViewState } from "../../../specs/conversation/index.ts";
import { Violation } from "../../runner/outcomes.ts";
import { copyOf } from "../data.ts";
import { previewEmit } from "../generators/events.ts";
import { emitLog, eventLog } from "../generators/logs.ts";
import { type Log, law, type Reducer, wholeOf, withoutPreviews } from "../law.ts";
import { expectSame } from "../violation.ts";
import { followedBy } from "./last-step.ts";

/** A preview lies outside the declared type of `applyEvent`, so to refuse one is not to let it in. */
async function unlessRefused(fold: Reducer["fold"], events: Log): Promise<ViewState | undefined> {
  try {
    return await fold(events);
  } catch (error) {
    if (error instanceof Violation && error.evidence.breakdown === "refusal") return undefined;
    throw error;
  }
}

async function expectIsolated(message: string, fold: Reducer["fold"], events: Log): Promise<void> {
  const taken: Log = [];
  const compare = async (actual: ViewState) =>
    expectSame(message, wholeOf(await fold(withoutPreviews(taken))), wholeOf(actual), taken);
  for (const event of events) {
    taken.push(event);
    if (event.kind !== "preview") continue;
    const state = await unlessRefused(fold, taken);
    if (state) await compare(state);
    else taken.pop();
  }
  await compare(await fold(taken));
}

export const previewLaws = [
  law({
    id: "preview.ignored",
    logs: followedBy(eventLog, previewEmit()),
    effort: 0.3,
    async holds({ fold }, events) {
      const expected = wholeOf(await fold(withoutPreviews(events)));
      expectSame("A preview changed the state.", expected, wholeOf(await fold(events)));
    },
  }),
  law({
    id: "preview.isolation",
    logs: emitLog,
    async holds({ fold, applyEvents }, events) {
      await expectIsolated("A preview changed the durable state.", fold, events);
      if (!applyEvents) return;
      await expectIsolated(
        "A preview changed the state that applyEvents gives.",
        async (log) => applyEvents(copyOf(log)),
        events,
      );
    },
  }),
];
