import { NotRun, show } from "../../../runner/outcomes.ts";
import { fieldsOf } from "../../../text/fields.ts";
import type { SseEvent } from "../../http/event-stream.ts";
import type { Reply } from "../../http/exchange.ts";
import { compareHistory, isPreview, persisted, replayed, watchConversation } from "../../steps/conversation.ts";
import { expectEqual, expectFields, expectOk, expectShape, expectThat, relyingOn } from "../../steps/expect.ts";
import { MESSAGES, textsOf, turnIn } from "../../steps/messages.ts";
import { expectRefusedValues } from "../../steps/routes.ts";
import { BLANK_MESSAGE } from "../../steps/rows.ts";
import type { Sidecar } from "../../steps/sidecar.ts";
import { type Check, check, type Phase } from "../check.ts";

const content = (events: SseEvent[]) => events.map(({ id, name, payload }) => ({ id, name, payload }));

function entriesOf(history: Reply): unknown[] {
  const entries = expectOk(history);
  expectThat(Array.isArray(entries), "The result of GET /conversation is no array.", {
    shown: [history],
    reliesOn: ["conversation.history"],
  });
  return entries;
}

const userTurnsIn = (events: unknown[]) => events.filter((event) => turnIn(event).role === "user");

const conversationCheck = (id: string, run: Check["run"], phase: Phase = "busy") =>
  check(id, { needs: ["conversation"], phase, calls: 0, plain: true }, run);

/** What was seen live must still replay, after the replies to later messages. */
async function expectReplayEqualsLive(s: Sidecar): Promise<void> {
  const { live, some } = await watchConversation(s);
  const expected = some(persisted(live), "persisted event");
  const replay = await replayed(s, expected.length);
  expectEqual("The replay", content(persisted(replay).slice(0, expected.length)), content(expected), live, replay);
}

async function expectHistoryEqualsStream(s: Sidecar): Promise<void> {
  const { live, compared, during, some } = await watchConversation(s);
  some([...entriesOf(compared.history), ...persisted(live)], "persisted event");
  const later = () => replayed(s, persisted(live).length).then((stream) => compareHistory(s, stream, persisted(live)));
  const { isLevel, stored, carried, history } =
    [compared, ...(during?.compared ?? [])].find((read) => !read.isLevel) ?? (await later());
  // During a reply it is read only once, and a sidecar may store an event an instant after it has sent it.
  if (compared.isLevel) s.doubt();
  if (!isLevel) expectEqual("The history of what the stream carried", stored, carried, history, live);
}

export const CONVERSATION_CHECKS: Check[] = [
  conversationCheck("conversation.frames", async (s) => {
    const { live, some } = await watchConversation(s);
    expectEqual("The type of the stream", live.head.mediaType, "text/event-stream", live);
    for (const { name, payload } of some(live.events, "event")) {
      expectShape(`the data of a ${show(name)} event`, payload, "adapter-emit", live);
      expectEqual("The name of an event", name, fieldsOf(payload).kind, live);
    }
  }),
  check("conversation.needs-text", { needs: ["conversation", "messages"], phase: "harmful" }, (s) =>
    expectRefusedValues(s, BLANK_MESSAGE, "message-request"),
  ),
  conversationCheck("conversation.takes-message", async (s) => {
    const { answer, live, after } = await watchConversation(s);
    if (!answer) throw new NotRun(`It needs ${MESSAGES}, and room for a message.`);
    const { turnId } = expectFields(answer);
    const turns = userTurnsIn([...persisted(live).map(({ payload }) => payload), ...entriesOf(after)]);
    expectThat(
      typeof turnId === "string" && turns.some((event) => turnIn(event).id === turnId),
      `The sidecar took a message, but added no turn of the user's with its turnId, ${show(turnId)}.`,
      { shown: [answer, live], allowedMs: s.timeoutMs },
    );
  }),
  conversationCheck("conversation.history", async (s) => {
    const { before, after } = await watchConversation(s);
    entriesOf(before);
    for (const [index, entry] of entriesOf(after).entries()) {
      expectShape(`entry ${index} of GET /conversation`, entry, "adapter-emit", after);
      const evidence = { shown: [after], reliesOn: ["conversation.no-stored-preview"] };
      expectThat(!isPreview({ payload: entry }), `Entry ${index} of GET /conversation is a preview.`, evidence);
    }
  }),
  conversationCheck("conversation.no-stored-preview", async (s) => {
    const { during, after, live, some } = await watchConversation(s);
    for (const history of [...(during?.compared ?? []).map((read) => read.history), after]) {
      const preview = entriesOf(history).find((entry) => isPreview({ payload: entry }));
      expectThat(!preview, "GET /conversation holds a preview.", { actual: show(preview), shown: [history] });
    }
    some(live.events.filter(isPreview), "preview");
  }),
  conversationCheck("conversation.event-ids", async (s) => {
    const { live, some } = await watchConversation(s);
    const seen = new Set<string | undefined>(["", undefined]);
    for (const { id, name } of some(persisted(live), "persisted event")) {
      expectThat(!seen.has(id), `A ${show(name)} event has ${id ? `the id ${show(id)} of an earlier one` : "no id"}.`, {
        shown: [live],
      });
      seen.add(id);
    }
  }),
  conversationCheck("conversation.preview-no-id", async (s) => {
    const { live, some } = await watchConversation(s);
    for (const { id } of some(live.events.filter(isPreview), "preview"))
      expectEqual("The id of a preview", id, undefined, live);
  }),
  conversationCheck("conversation.preview-not-replayed", async (s) => {
    const { live, during, some } = await watchConversation(s);
    const previews = some(live.events.filter(isPreview), "preview");
    const isOnce = (preview: SseEvent) => previews.filter(({ data }) => data === preview.data).length === 1;
    const afterwards = { past: previews, latecomer: await replayed(s, persisted(live).length) };
    for (const { past, latecomer } of during ? [afterwards, during] : [afterwards]) {
      const old = past.filter(isOnce).map(({ data }) => data);
      const again = latecomer.events.find(({ data }) => old.includes(data));
      expectThat(!again, "A preview was replayed to a later client.", { actual: again?.data, shown: [latecomer] });
    }
  }),
  conversationCheck("conversation.text-intact", async (s) => {
    const { live, after, text, answer, some } = await watchConversation(s);
    const places = {
      "on the stream": persisted(live).map(({ payload }) => payload),
      "in the history": entriesOf(after),
    };
    for (const [where, events] of Object.entries(places)) {
      const turns = userTurnsIn(events);
      const marked = turns.flatMap(textsOf).filter((said) => said.includes(text.slice(0, 16)));
      const named = turns
        .filter((event) => answer && turnIn(event).id === fieldsOf(answer.result).turnId)
        .flatMap(textsOf);
      const [own] = some([...marked, ...named], `message of the suite's ${where}`);
      await relyingOn(["conversation.frames"], () => expectEqual(`The text of a message ${where}`, own, text, live));
    }
  }),
];

/** These come after the checks that post messages, whose replies must not have changed what came before. */
export const CONVERSATION_RECORD_CHECKS: Check[] = [
  conversationCheck("conversation.replay-equals-live", expectReplayEqualsLive, "harmful"),
  conversationCheck("conversation.history-equals-stream", expectHistoryEqualsStream, "harmful"),
];
