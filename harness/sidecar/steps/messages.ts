// Messages, which are how the suite causes events in a conversation.

import { NotRun } from "../../runner/outcomes.ts";
import { fieldsOf } from "../../text/fields.ts";
import type { SseEvent } from "../http/event-stream.ts";
import type { Reply, Request } from "../http/exchange.ts";
import { isError, unexpected } from "./expect.ts";
import { BLANK_MESSAGE, CONVERSATION_EVENTS } from "./rows.ts";
import type { Sidecar } from "./sidecar.ts";

export const IN_CONVERSATION = { streamPath: CONVERSATION_EVENTS.path };

/** Earlier messages may be waiting for their replies, or the session was just swapped. */
export const isPutOff = (reply: Reply) => isError(reply, "rate_limited", "stale_context");

export const messageOfText = (text: string): Request => ({ method: "POST", path: BLANK_MESSAGE.path, json: { text } });

export function expectTaken(answer: Reply): void {
  if (!answer.succeeded) throw unexpected(answer, "200 with a result", ["conversation.takes-message"]);
}

/** Posts a message, and again for `ms` while there is no room for it. It gives nothing if there never was. */
export async function post(s: Sidecar, message: Request, ms = 0) {
  if (!s.run.takesMessages) throw new NotRun(`It needs ${MESSAGES}.`);
  const send = async () => ({ sentAt: s.time.now(), answer: await s.send(message) });
  const { sentAt, answer } = await s.poll(send, (sent) => !isPutOff(sent.answer), ms);
  if (isPutOff(answer)) return;
  expectTaken(answer);
  return { sentAt, turnId: fieldsOf(answer.result).turnId };
}

export const MESSAGES = "the fixture tools and the optional POST /conversation/messages";

/** Posts a message that the check cannot do without. */
export async function say(s: Sidecar, message: Request): Promise<number> {
  const taken = await post(s, message, 2 * s.timeoutMs);
  if (!taken) throw new NotRun("The sidecar had no room for another message.");
  return taken.sentAt;
}

export const turnIn = (event: unknown) => fieldsOf(fieldsOf(event).turn);
export const textsOf = (event: unknown) => [turnIn(event).parts].flat().map((part) => String(fieldsOf(part).text));

/** Matches the user's turn that holds these words. */
export function isTurnWith(words: string): (event: SseEvent) => boolean {
  return ({ data, payload }) => data.includes(words) && turnIn(payload).role === "user";
}
