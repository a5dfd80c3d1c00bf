import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Document, visit } from "yaml";
import type { Scenario } from "../../specs/scenario.ts";
import { messageOf, UserError } from "../../specs/user-error.ts";
import { isObject } from "../core/json.ts";

const HIDDEN = "[token]";
/** A token shorter than this may well be part of an ordinary word. */
const DISTINCTIVE_LENGTH = 8;

function patternFor(token: string): RegExp {
  const sources = [token, encodeURIComponent(token)].map((form) => {
    const literal = form.replace(/[^\w]/g, "\\$&");
    return form.length < DISTINCTIVE_LENGTH ? `(?<!\\w)${literal}(?!\\w)` : literal;
  });
  return new RegExp(sources.join("|"), "gi");
}

/** As JSON text, with the token hidden in every key and string. */
function withoutToken(scenario: Scenario, pattern: RegExp): string {
  const hide = (text: string) => text.replace(pattern, HIDDEN);
  const replacer = (_key: string, value: unknown) => {
    if (typeof value === "string") return hide(value);
    return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [hide(key), item])) : value;
  };
  return `${JSON.stringify(scenario, replacer, 2)}\n`;
}

function toYaml(value: unknown): string {
  const document = new Document(value);
  visit(document, {
    Scalar(_key, scalar) {
      // Unquoted, `<<` would be read back as a merge, and lines of white space would lose it.
      if (/^(<<|\s*)$/.test(String(scalar.value))) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

/** Checks that the file can be written, without touching it. The function it returns replaces the file in one step. */
export function scenarioWriter(path: string, token: string): (scenario: Scenario) => void {
  if (!/\.(ya?ml|json)$/i.test(path)) throw new UserError(`--out ${path} must end in .yaml, .yml or .json.`);
  const pattern = patternFor(token);
  const draft = `${path}.${process.pid}.tmp`;

  function withDraft(text: string, finish: () => void): void {
    try {
      mkdirSync(dirname(path), { recursive: true });
      if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error("it is a folder");
      writeFileSync(draft, text);
      try {
        finish();
      } finally {
        rmSync(draft, { force: true });
      }
    } catch (error) {
      throw new UserError(`--out ${path} cannot be written: ${messageOf(error)}`, "Name a file in a writable folder.");
    }
  }

  withDraft("", () => {});
  return (scenario) => {
    const json = withoutToken(scenario, pattern);
    withDraft(/\.json$/i.test(path) ? json : toYaml(JSON.parse(json)), () => renameSync(draft, path));
  };
}
