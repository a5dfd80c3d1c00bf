import type { Page } from "playwright-core";
import type { Secrets } from "../../runner/secrets.ts";

/** Runs in the page, and again before each paint, since the page may draw itself anew. A token may span elements. */
const BLOT_OUT = `((source) => {
  const pattern = new RegExp(source, "gi");
  function blotted(text) {
    const marks = text.split("");
    for (const { index, 1: piece } of text.matchAll(pattern)) marks.fill("•", index, index + piece.length);
    return marks.join("");
  }
  const put = (holder, field, text) => holder[field] !== text && (holder[field] = text);
  function blot(root) {
    const nodes = [];
    for (const walk = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walk.nextNode(); ) nodes.push(walk.currentNode);
    const text = blotted(nodes.map(({ data }) => data).join(""));
    let at = 0;
    for (const node of nodes) put(node, "data", text.slice(at, (at += node.length)));
    for (const element of root.querySelectorAll("*")) {
      const shown = [...element.attributes].filter(({ name }) => !["src", "href"].includes(name));
      for (const holder of element.matches("input, textarea") ? [element, ...shown] : shown)
        put(holder, "value", blotted(holder.value));
      if (element.shadowRoot) blot(element.shadowRoot);
    }
  }
  const frame = () => (blot(document), requestAnimationFrame(frame));
  new MutationObserver(() => blot(document)).observe(document, { subtree: true, childList: true, characterData: true });
  frame();
})`;

/** A PNG of the page in base64, with no token in sight. There is none if a token could not be blotted out. */
export async function screenshotWithout({ pattern }: Secrets, page: Page): Promise<string | undefined> {
  try {
    const frames = page.frames();
    if (pattern)
      await Promise.all(frames.map((frame) => frame.evaluate(`${BLOT_OUT}(${JSON.stringify(pattern.source)})`)));
    let hasNavigated = false;
    page.once("framenavigated", () => (hasNavigated = true));
    // What a canvas shows cannot be read.
    const picture = await page.screenshot({ mask: frames.map((frame) => frame.locator("canvas")), maskColor: "gray" });
    return hasNavigated ? undefined : picture.toString("base64");
  } catch {
    return undefined;
  }
}
