// The first error of syntax in a scenario, in words that name its cause. The later ones are mostly its echoes.
import type { Document } from "yaml";
import { jsonSyntaxError } from "../../../specs/json-syntax.ts";
import type { Pitfall } from "./yaml-pitfalls.ts";

export function syntaxError(document: Document | undefined, source: string, json: boolean): Pitfall | undefined {
  const error = (json ? jsonError(source) : undefined) ?? yamlError(document);
  if (!error) return undefined;
  const { offset } = error;
  const [near = ""] = source.slice(offset, offset + 40).split("\n");
  const line = source.slice(source.lastIndexOf("\n", offset - 1) + 1, offset) + near;
  const cause = slipIn(line) ?? error.message;
  return {
    offset,
    message: `is not valid ${json ? "JSON" : "YAML"}: ${cause}${near && `, at ${JSON.stringify(near)}`}`,
  };
}

/** A YAML parser takes more than JSON, such as single quotes, and blames a missing comma on the indentation. */
function jsonError(source: string): Pitfall | undefined {
  const error = source.trim() ? jsonSyntaxError(source) : undefined;
  return error && { offset: error.offset, message: error.cause };
}

function yamlError(document: Document | undefined): Pitfall | undefined {
  const errors = [document?.errors ?? [], document?.warnings ?? []].flat().sort((a, b) => a.pos[0] - b.pos[0]);
  // A tab's echo can stand on the line before it.
  const error = errors.find(({ code }) => code === "TAB_AS_INDENT") ?? errors[0];
  return error && { offset: error.pos[0], message: error.message.replace(" in YAML stream", "") };
}

/** Common slips, for which a parser's own message names a symptom. */
function slipIn(line: string): string | undefined {
  if (line.startsWith("```")) return "A Markdown fence was copied with it";
  return /(^ *|[:,-] *)\u00a0/.test(line) ? "A no-break space stands for a space" : undefined;
}
