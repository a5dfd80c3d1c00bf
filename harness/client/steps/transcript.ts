// What a page has to show of a conversation. It may show only the newest turns, and may put the newest first.
import { isDeepStrictEqual } from "node:util";
import { show } from "../../runner/outcomes.ts";
import type { Mark } from "../sidecar/marks.ts";
import type { Session } from "./session.ts";

export const ROLES = ["user", "assistant"] as const;

/** What is wrong with the conversation on the page, if anything. */
export function flawOnPage(s: Session): string | undefined {
  const { view, previews } = s.live;
  const { marks } = s.sidecar;
  const isJudged = (mark?: Mark): mark is Mark => !!mark && s.has(mark.place);
  const [open, drafts] = [marks.in(previews), s.app.marksIn("preview")];
  const turns = view.turns.map((turn) => marks.in(turn)[0]);
  const [due, shown] = [turns.filter(isJudged), s.app.marksIn(...ROLES).filter(isJudged)];
  // A title may repeat the first turn, and a header or a live region the newest of a role.
  const echoed = [due[0], ...ROLES.map((role) => due.findLast(({ place }) => place === role))];
  const body = shown.filter((mark) => !echoed.includes(mark));
  const fromFirstShown = due
    .slice(due.findIndex((mark) => body.includes(mark)))
    .filter((mark) => !echoed.includes(mark));
  const tail = body.length > 0 ? fromFirstShown : [];
  // Previews take room, and a turn with no mark may take any amount of it.
  const inSight = turns.slice(
    Math.max(turns.lastIndexOf(undefined) + 1, turns.length - (s.options.leastTurns ?? 1) + open.length),
  );
  const times = (list: readonly unknown[], mark: Mark) => list.filter((one) => one === mark).length;

  const flaws: [Mark | undefined, (text: string) => string][] = [
    [shown.find((mark) => !due.includes(mark)), (text) => `still shows the old version ${text} of a turn`],
    [shown.find((mark) => times(shown, mark) > 1 + times(echoed, mark)), (text) => `shows ${text} more than once`],
    [[...inSight.filter(isJudged), ...tail].find((mark) => !shown.includes(mark)), (text) => `does not show ${text}`],
    [drafts.find((mark) => !open.includes(mark)), (text) => `still shows the preview ${text}`],
    [
      open.slice(-1).find((mark) => s.isWriting && isJudged(mark) && !drafts.includes(mark)),
      (text) => `does not show the preview ${text}`,
    ],
  ];
  for (const [mark, tell] of flaws) if (mark) return tell(show(mark.text));
  if (![tail, tail.toReversed()].some((order) => isDeepStrictEqual(body, order)))
    return "shows the turns in another order than the fold's";
}
