// What a page has to show of a conversation. It may show only the newest turns, and may put the newest first.
import { isDeepStrictEqual } from "node:util";
import { show } from "../../runner/outcomes.ts";
import type { Mark } from "../sidecar/marks.ts";
import type { Session } from "./session.ts";

export const ROLES = ["user", "assistant"] as const;

const times = (marks: readonly unknown[], mark: Mark) => marks.filter((one) => one === mark).length;

/** What is wrong with the conversation on the page, if anything. */
export const flawOnPage = (s: Session) => flawInTurns(s) ?? flawInPreviews(s);

function flawInTurns(s: Session): string | undefined {
  const { view, previews } = s.live;
  const isJudged = (mark?: Mark): mark is Mark => !!mark && s.has(mark.place);
  const turns = view.turns.map((turn) => s.sidecar.marks.in(turn)[0]);
  const [due, shown] = [turns.filter(isJudged), s.app.marksIn(...ROLES, "output").filter(isJudged)];

  // A title may repeat the first turn, and a header or a live region the newest of a role. Where those stand says nothing.
  const echoed = [due[0], ...ROLES.map((role) => due.findLast(({ place }) => place === role))];
  const body = shown.filter((mark) => !echoed.includes(mark));
  const oldest = due.findIndex((mark) => body.includes(mark));
  const tail = oldest < 0 ? [] : due.slice(oldest).filter((mark) => !echoed.includes(mark));

  // Previews take room, and a turn with no mark may take any amount of it.
  const room = (s.options.leastTurns ?? 1) - previews.length;
  const newest = turns.slice(Math.max(turns.lastIndexOf(undefined) + 1, turns.length - room)).filter(isJudged);

  const repeated = shown.find((mark) => times(shown, mark) > 1 + times(echoed, mark));
  const old = shown.find((mark) => !due.includes(mark));
  const missing = [...newest, ...tail].find((mark) => !shown.includes(mark));
  if (repeated) return `shows ${show(repeated.text)} more than once`;
  if (old) return `still shows the old version ${show(old.text)} of a turn`;
  if (missing) return `does not show ${show(missing.text)}`;
  const isInOrder = [tail, tail.toReversed()].some((order) => isDeepStrictEqual(body, order));
  if (!isInOrder) return "shows the turns in another order than the fold's";
}

/** Only a preview that has just come has to show. A page may lose others, as it does in a break. */
function flawInPreviews(s: Session): string | undefined {
  const [open, shown] = [s.sidecar.marks.in(s.live.previews), s.app.marksIn("preview")];
  const [old, newest] = [shown.find((mark) => !open.includes(mark)), open.at(-1)];
  if (old) return `still shows the preview ${show(old.text)}`;
  if (s.isWriting && s.has("preview") && newest && !shown.includes(newest))
    return `does not show the preview ${show(newest.text)}`;
}
