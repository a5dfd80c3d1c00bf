// The one place that knows the different ways to write a legal request.

import { MAX_BODY_BYTES } from "../../../specs/protocol/constants.ts";
import type { Variation } from "../../runner/suite.ts";

/** The three places that can hold a token. */
export type Carrier = "header" | "query" | "body";

export interface Style {
  layout?: "lines" | "padded";
  keysReversed?: true;
  escapes?: "wide" | "all";
  contentType?: string;
  headerNames?: (name: string) => string;
  otherHeaders?: Record<string, string>;
  carrier?: Carrier;
  otherParameters?: true;
  chunked?: true;
}

const capitalised = (name: string) => name.replace(/\b[a-z]/g, (first) => first.toUpperCase());
const inUpperCase = (name: string) => name.toUpperCase();

/** Cookies belong to a host and not to a port, so a browser sends a sidecar those of every local server. */
const BROWSER_HEADERS = {
  "user-agent": "Mozilla/5.0 (X11; Linux x86_64)",
  "accept-language": "en-GB,en;q=0.9",
  cookie: `theme=dark; other-app=${"c".repeat(4200)}`,
  "x-forwarded-note": "a: b",
};

type StyledVariation = Variation & { style: Style };

const of = (requirement: string, styles: Record<string, Style>): StyledVariation[] =>
  Object.entries(styles).map(([name, style]) => ({ name, requirement, style }));

/** The variations of one list exclude each other. */
const CHOICES = [
  of("body.any-json", {
    "with the JSON on several lines": { layout: "lines" },
    "with white space around and inside the JSON": { layout: "padded" },
  }),
  of("body.any-json", { "with the keys in reverse order": { keysReversed: true } }),
  of("body.any-json", {
    "with \\u escapes for all that is not ASCII": { escapes: "wide" },
    "with \\u escapes for every character": { escapes: "all" },
  }),
  of("body.json-type", {
    "with Content-Type: application/json; charset=utf-8": { contentType: "application/json; charset=utf-8" },
    "with Content-Type: application/json;charset=UTF-8": { contentType: "application/json;charset=UTF-8" },
  }),
  of("http.any-headers", {
    "with the header names capitalised": { headerNames: capitalised },
    "with the header names in upper case": { headerNames: inUpperCase },
  }),
  of("http.any-headers", { "with a browser's headers and cookies": { otherHeaders: BROWSER_HEADERS } }),
  [
    ...of("auth.query", {
      "with the token in the query": { carrier: "query" },
      "with the token among other query parameters": { carrier: "query", otherParameters: true },
    }),
    ...of("auth.body", { "with the token in the body": { carrier: "body" } }),
  ],
  of("body.chunked", { "with the body in chunks": { chunked: true } }),
];

export const VARIATIONS = CHOICES.flat();

/** At most one variation from each list, as `below` decides. It gives a whole number less than its argument. */
export function chooseVariations(below: (limit: number) => number): Variation[] {
  return CHOICES.flatMap((choices) => choices[below(choices.length + 2)] ?? []);
}

export function styleOf(variations: readonly Variation[]): Style {
  return Object.assign({}, ...VARIATIONS.flatMap((known) => (variations.includes(known) ? known.style : [])));
}

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"/g;
/** Escaping takes time, and makes a text six times as long. */
const LONGEST_VARIED = 100_000;

const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
const ESCAPES = {
  wide: (literal: string) => literal.replace(/[^ -~]/g, escaped).replaceAll("/", "\\/"),
  all: (literal: string) =>
    `"${String(JSON.parse(literal)).replace(/./gs, (unit) => escaped(unit).replace(/[a-f]/g, inUpperCase))}"`,
};

function reversed(_key: string, value: unknown): unknown {
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  return isObject ? Object.fromEntries(Object.entries(value).reverse()) : value;
}

/** A token is never escaped, since it could then no longer be found and hidden. */
export function writeJson(json: Record<string, unknown>, { layout, keysReversed, escapes }: Style): string {
  const plain = JSON.stringify(json);
  if (plain.length > LONGEST_VARIED || !(layout || keysReversed || escapes)) return plain;
  let text = JSON.stringify(json, keysReversed && reversed, layout && (layout === "lines" ? 2 : "\t"));
  if (layout === "padded")
    text = ` \r\n${text.replace(/^(\t+"(?:[^"\\]|\\.)*"):/gm, "$1 :").replaceAll("\n", "\r\n")} \n`;
  const tokens = JSON.stringify(json.token ?? "");
  if (escapes)
    text = text.replace(STRING, (literal) => (tokens.includes(literal) ? literal : ESCAPES[escapes](literal)));
  return Buffer.byteLength(text) > MAX_BODY_BYTES ? plain : text;
}
