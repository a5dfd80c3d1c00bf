// Faulty and permitted pages, each as edits to the text of the example page.
import { readFileSync } from "node:fs";

type Edit = [old: string, text: string];

const PAGE = readFileSync(new URL("../../fixtures/page-client/index.html", import.meta.url), "utf8");

export function changed(...edits: Edit[]): string {
  return edits.reduce((html, [old, text]) => {
    if (!html.includes(old)) throw new Error(`The page has no ${old}`);
    return html.replace(old, () => text);
  }, PAGE);
}

const defect = (id: string, does: string, reason: RegExp, ...edits: Edit[]) => ({ id, does, reason, edits });
const style = (does: string, only: string[], ...edits: Edit[]) => ({ does, only, edits });

const DRAWING = "{ textContent: text }";
const LISTENING = "// By itself,";
const SAID = "[...said,";
/** Enough of Markdown to tell it from HTML: code spans are escaped, and other tags are not. */
const MARKDOWN = 'text.replace(/`(.*?)`/g, (_, code) => "<code>" + new Option(code).innerHTML + "</code>")';

export const PAGE_DEFECTS = [
  defect(
    "reconnect.server-error",
    "leaves coming back to EventSource",
    /did not open the stream again after a try got a 5xx/,
    ['addEventListener("error"', 'addEventListener("never"'],
  ),
  defect(
    "reconnect.ended",
    "forgets its listener on a new stream",
    /does not show "Task \d+" after .*the stream ended/,
    ["follow(path, names, listener));", "follow(path, [], listener));"],
  ),
  defect("sync.busy", "puts off its read by 250 ms at each event", /while events keep coming/, [
    '"tool.invoked"], refresh',
    '"tool.invoked"], () => (clearTimeout(window.timer), window.timer = setTimeout(refresh, 250))',
  ]),
  defect("sync.values", "keeps a goal that is gone", /still shows "Goal \d+" after the state became/, [
    'goal?.text ?? ""',
    "(window.goal = goal ?? window.goal).text",
  ]),
  defect("sync.follows", "reads the plan once", /does not show "Plan \d+" after a change/, [
    'plan?.text ?? ""',
    "(window.plan ??= plan).text",
  ]),
  defect("sync.tab", "closes its stream in a hidden tab", /after the tab had been hidden/, [
    LISTENING,
    'document.addEventListener("visibilitychange", () => document.hidden && source.close()); //',
  ]),
  defect("transcript.tab", "closes its stream in a frozen tab", /after the tab had been frozen/, [
    LISTENING,
    'document.addEventListener("freeze", () => source.close()); //',
  ]),
  defect("transcript.breaks", "draws a bubble again after a reconnect", /more than once after the stream ended/, [
    "if (known >= 0)",
    "if (known >= 0 && JSON.stringify(turns[known]) !== JSON.stringify(turn))",
  ]),
  defect("transcript.fold", "puts a late turn last", /another order than the fold's after late turns/, [
    "later < 0",
    "true",
  ]),
  defect("transcript.fold", "keeps the first version of a turn", /old version "Turn \d+"/, ["turns[known] = turn", ""]),
  defect(
    "transcript.previews",
    "keeps a preview beside its turn",
    /still shows the preview .* after previews and their turn/,
    ["previews.delete(", "void ("],
  ),
  defect("transcript.fold", "redraws a turn only when its text has changed", /"Tool \d+" after a tool call ended/, [
    "turns[known] = turn",
    "turns[known] = turn.parts[0]?.text === turns[known].parts[0]?.text ? turns[known] : turn",
  ]),
  defect("transcript.markup", "draws only the chat with innerHTML", /does not show the preview "<b>\d+"/, [
    DRAWING,
    '{ [id === "chat" ? "innerHTML" : "textContent"]: text }',
  ]),
  defect("sync.markup", "renders Markdown and trusts its tags", /ran a script/, [
    DRAWING,
    `{ innerHTML: ${MARKDOWN} }`,
  ]),
];

export const PAGE_STYLES = [
  style(
    "polls",
    ["sync.{follows,busy}", "transcript.{fold,busy}"],
    [
      "const source = new",
      `const history = async () => (await (await fetch(route("/conversation"))).json()).result;
      const replay = async () => (await history()).forEach((event) => fold({ data: JSON.stringify(event) }));
      return setInterval(path === "/events" ? refresh : replay, 700); const source = new`,
    ],
  ),
  style(
    "cuts long text",
    ["sync.{values,markup}", "transcript.markup"],
    [DRAWING, '{ textContent: text.replace(/(?<=^.{16}).+/s, "…") }'],
  ),
  style(
    "renders Markdown, and takes handlers out",
    ["*.markup"],
    [DRAWING, `{ innerHTML: ${MARKDOWN}.replace(/ onerror=".*?"/g, "") }`],
  ),
  style(
    "types its text out, and lets old text fade",
    ["sync.{follows,busy}", "transcript.{previews,busy}"],
    [
      "document.getElementById(id).replaceChildren(...lines);",
      `const box = document.getElementById(id), old = [...box.children];
      for (const line of old) if (!texts.includes(line.title)) setTimeout(() => line.remove(), 300);
      for (const line of lines) {
        const text = line.textContent, known = old.find(({ title }) => title === text);
        box.append(known ?? Object.assign(line, { title: text, textContent: "" }));
        if (!known) [...text].forEach((letter, index) => setTimeout(() => line.append(letter), 20 * index));
      }`,
    ],
  ),
  style(
    "brings its turns in one after another",
    ["transcript.fold"],
    [
      '"result"], fold);',
      '"result"], (event) => (window.queue = Promise.resolve(window.queue).then(() => new Promise((next) => setTimeout(next, 100, fold(event))))));',
    ],
  ),
  style("shows only the newest three turns", ["transcript.{fold,breaks}"], [SAID, "[...said.slice(-3),"]),
  style(
    "puts the newest turn first, under the first as a title",
    ["transcript.fold"],
    [SAID, "[said[0], ...said.toReversed(),"],
  ),
];
