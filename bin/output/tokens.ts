// Keeps a token that was typed on the command line out of what is printed and saved, however the command was mistyped.
import { distance } from "fastest-levenshtein";

const HIDDEN = "[token]";
/** A shorter value could be any word, so it is hidden only after its name. */
const SHORTEST_UNIQUE = 8;

/** In a URL, a variable or a shell command: a name, and the value after it. One that starts with $ is a variable. */
const NAMED = /((?:^|[?&#;\s])session=|token[=:]|-token\s+|Bearer\s+)["']?([^\s"'&#$][^\s"'&#]*)/gi;
/** A flag, mistyped or not, and the value that is joined to it. */
const FLAG = /^([-–—]+(?:token|t(?=[^=:\s]{16})|[\w-]+)[=:\s]?)(.*)$/is;

function isLikeToken(flag: string): boolean {
  const name = flag.toLowerCase().replace(/^\W+|\W+$/g, "");
  return /^(t|session|auth|secret|password|.*key|.*token)$/.test(name) || distance(name, "token") <= 2;
}

function tokensIn(words: readonly string[]): { name: string; value: string }[] {
  return words.flatMap((word, index) => {
    const named = [...word.matchAll(NAMED)].map(([, name = "", value = ""]) => ({ name, value }));
    const [, name, joined] = FLAG.exec(word) ?? [];
    const value = joined || words[index + 1]?.replace(/^--.*/s, "");
    return name && value && isLikeToken(name) ? [{ name, value }, ...named] : named;
  });
}

/** Hides in any text the tokens that these words and `UCL_TOKEN` hold. */
export function tokenHider(words = process.argv.slice(2), env = process.env): (text: string) => string {
  const tokens = [...tokensIn(words), { name: "UCL_TOKEN=", value: env.UCL_TOKEN ?? "" }]
    .filter(({ value }) => value.trim())
    .flatMap(({ name, value }) => {
      const before = value.length < SHORTEST_UNIQUE ? name : "";
      const spellings = [value.trim(), encodeURI(value), JSON.stringify(value).slice(1, -1)];
      return spellings.map((spelling) => [before + spelling, before + HIDDEN] as const);
    })
    .sort(([a], [b]) => b.length - a.length);
  return (text) => tokens.reduce((shown, [secret, mask]) => shown.replaceAll(secret, () => mask), text);
}

/** The fields whose text is ours, and which a token that is an ordinary word must not change. */
const OWN_FIELDS = [
  "id",
  "ids",
  "type",
  "level",
  "profile",
  "lacking",
  "status",
  "verdict",
  "kind",
  "requirement",
  "sameCauseAs",
  "heldUpBy",
];

/** A report or a step of progress with every other text passed through `hide`. */
export function hiddenIn<T>(value: T, hide: (text: string) => string): T {
  if (typeof value === "string") return hide(value) as T;
  if (Array.isArray(value)) return value.map((item) => hiddenIn(item, hide)) as T;
  if (typeof value !== "object" || value === null) return value;
  const fields = Object.entries(value).map(([key, field]) => [
    key,
    OWN_FIELDS.includes(key) ? field : hiddenIn(field, hide),
  ]);
  return Object.fromEntries(fields);
}
