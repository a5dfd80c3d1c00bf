import type { GuiEnvelope } from "../../specs/protocol/contract.ts";
import { messageOf } from "../../specs/user-error.ts";
import type { Reply } from "./exchange.ts";
import { Refusal } from "./refusal.ts";

const HEADERS = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };

/** What a route returns to choose its status and its envelope itself. */
export class Answer {
  constructor(
    readonly status: number,
    readonly envelope: GuiEnvelope<unknown>,
  ) {}
}

export function refusalOf(error: unknown): Refusal {
  return error instanceof Refusal ? error : new Refusal("internal", messageOf(error));
}

function answerOf(outcome: unknown): Answer {
  if (outcome instanceof Answer) return outcome;
  if (!(outcome instanceof Refusal)) return new Answer(200, { ok: true, result: outcome ?? null });
  return new Answer(outcome.status, { ok: false, error: outcome.message, code: outcome.code });
}

/** A route's result, or a refusal, in its envelope. */
export function replyOf(outcome: unknown): Reply {
  const { status, envelope } = answerOf(outcome);
  return { status, headers: HEADERS, body: status === 204 ? "" : JSON.stringify(envelope) };
}
