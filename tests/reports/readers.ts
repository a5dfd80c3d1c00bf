// Reads our output as the programs that get it do.
import MarkdownIt from "markdown-it";
import { SaxesParser } from "saxes";

/** The elements of an XML document, in order. It throws unless the document is well formed. */
export function xmlElements(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes, text: "" }));
  parser.on("text", (text) => {
    if (elements.length > 0) elements.at(-1).text += text.trim();
  });
  parser.write(xml).close();
  return elements;
}

export function renderMarkdown(markdown) {
  return new MarkdownIt({ html: true, linkify: true }).render(markdown);
}

export function tagsIn(html) {
  return html.match(/<\/?\w+/g);
}

/** The lines of a log on which a CI runner or a terminal would act. */
export function activeLines(log) {
  return log.split("\n").filter((line) => /^\s*::|##\w*\[|[\p{Cc}\u202e]/u.test(line.replaceAll("\u200b", "")));
}
