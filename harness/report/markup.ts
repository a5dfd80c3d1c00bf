import { linesOf } from "./log-text.ts";

/** HTML or XML that is known to be safe. */
export class Markup {
  constructor(readonly text: string) {}
}

type Content = Markup | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content === "object") return content.map(render).join("");
  if (content === false || content === undefined) return "";
  return linesOf(String(content))
    .join("\n")
    .replace(/[&<>"']/g, (mark) => ENTITIES[mark] ?? mark);
}

/** A template whose every value is escaped, for element content and for quoted attributes, unless it is `Markup`. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(values[index])).join(""));
}
