import { messageOf } from "../../specs/user-error.ts";
import type { Reply } from "./exchange.ts";
import { Refusal } from "./refusal.ts";

const HEADERS = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };

export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof URIError) return new Refusal("bad_request", "The path is malformed");
  return new Refusal("internal", messageOf(error));
}

/** A route's result, or a refusal, in its envelope. */
export function replyOf(outcome: unknown): Reply {
  if (outcome instanceof Refusal) {
    const { status, message: error, code } = outcome;
    return { status, headers: HEADERS, body: JSON.stringify({ ok: false, error, code }) };
  }
  return { status: 200, headers: HEADERS, body: JSON.stringify({ ok: true, result: outcome ?? null }) };
}
