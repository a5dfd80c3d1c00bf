// Good and bad tokens, in each place that can hold one.

import { nearMisses } from "../../runner/secrets.ts";
import type { Request } from "../http/exchange.ts";
import type { Carrier } from "../http/variations.ts";
import { hasBody } from "./rows.ts";
import { unique } from "./sidecar.ts";

const CARRIERS: Record<Carrier, string> = { header: "the header", query: "the query", body: "the body" };

export type BadToken = [description: string, token: unknown, only?: Carrier];

export const EMPTY_TOKENS: BadToken[] = [["an empty token", ""]];

export function wrongTokens(token: string): BadToken[] {
  const filler = /^x+$/i.test(token) ? "y" : "x";
  return [
    ["a wrong token", unique("wrong")],
    ["a wrong token of the right length", filler.repeat(token.length)],
    // As many characters and more bytes, which makes a careless constant-time comparison throw.
    ["a wrong token that is not ASCII", "é".repeat(token.length), "query"],
    ["a wrong token that is not ASCII", "é".repeat(token.length), "body"],
    ["true for a token", true, "body"],
    ["null for a token", null, "body"],
    ["an object for a token", {}, "body"],
  ];
}

export function nearTokens(token: string): BadToken[] {
  const misses = nearMisses(token).map(([how, miss]): BadToken => [`the token ${how}`, miss]);
  // A header loses the spaces at its ends on the way.
  const padded = (["query", "body"] as const).map((only): BadToken => ["the token and a space", `${token} `, only]);
  return [
    ...misses,
    ...padded,
    ["the token and a line break", `${token}\n`, "query"],
    ["the token inside an array", [token], "body"],
  ];
}

export function withToken(request: Request, carrier: Carrier, token: unknown, description = "the token"): Request {
  return { ...request, credential: { carrier, token }, note: `with ${description} in ${CARRIERS[carrier]}` };
}

export function withNoToken(request: Request): Request {
  return { ...request, credential: "none", note: "with no token" };
}

export function carriersOf(request: Request): Carrier[] {
  return hasBody(request) ? ["header", "query", "body"] : ["header", "query"];
}

/** The request with each bad token, in each place that it can go. */
export function withBadTokens(request: Request, tokens: BadToken[]): Request[] {
  return tokens.flatMap(([description, token, only]) =>
    carriersOf(request)
      .filter((carrier) => carrier === (only ?? carrier))
      .map((carrier) => withToken(request, carrier, token, description)),
  );
}

export function withEveryBadToken(request: Request, token: string): Request[] {
  return [
    withNoToken(request),
    ...withBadTokens(request, [...EMPTY_TOKENS, ...wrongTokens(token), ...nearTokens(token)]),
  ];
}
