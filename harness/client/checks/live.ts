// These stories are the same for the state and for the conversation.
import { ALLOWED } from "../../runner/allowances.ts";
import { Violation } from "../../runner/outcomes.ts";
import { squeezed } from "../sidecar/marks.ts";
import type { Writer } from "../sidecar/state.ts";
import { emit, expectFold, expectToFoldAfter, preview, turn } from "../steps/conversation.ts";
import type { Session } from "../steps/session.ts";
import {
  change,
  changeAndEvict,
  changeAndExpect,
  expectToFollowAfter,
  flawInMarks,
  nextState,
  staleness,
} from "../steps/state.ts";
import { ROLES } from "../steps/transcript.ts";
import type { Absence } from "../subjects/subject.ts";
import { type Check, casesFor, RARE_HEARTBEAT_MS, type Story } from "./check.ts";

/** Long enough for a read on a busy machine, so that a client which keeps only its newest read still gets one. */
const BUSY_GAP_MS = 60;
/** A client may get through once because the machine paused. */
const BUSY_ROUNDS = 3;
const AWAY_MS = 1500;
const SLOW_AWAY_MS = 35_000;
/** A browser has six connections for one origin. */
const MANY_RETURNS = 7;

/** What a story does with the state or the conversation. */
interface Followed {
  /** The checks of what these stories take for granted. */
  reliesOn: string[];
  /** Makes news, and gives the function that makes more events while leaving the texts as they are. */
  startWork(s: Session): () => void;
  expectNews(s: Session, when: string): Promise<void>;
  /** Makes news that a client which is away has to fetch. */
  whileAway(s: Session): void;
  expectToFollowAfter(s: Session, what: string): Promise<void>;
  /** Writes in each place, and waits for it. */
  expectWritten(s: Session, write: Writer, when: string): Promise<void>;
}

const STATE: Followed = {
  reliesOn: ["sync.follows"],
  startWork(s) {
    change(s);
    const touched = (value: unknown): unknown =>
      Array.isArray(value) ? value.map(touched) : { ...(value as object), updatedAt: Date.now() };
    return () => change(s, Object.fromEntries(s.subsystems.map((name) => [name, touched(s.sidecar.state[name])])));
  },
  expectNews: (s, when) =>
    s.until(
      () => !s.subsystems.some((name) => flawInMarks(s, name)),
      () => staleness(s, when),
    ),
  whileAway: changeAndEvict,
  expectToFollowAfter,
  expectWritten: (s, write, when) => changeAndExpect(s, when, nextState(s, write)),
};

const CONVERSATION: Followed = {
  reliesOn: ["transcript.fold", "transcript.previews"],
  startWork(s) {
    const work = [turn(s), preview(s, "busy")];
    emit(s, ...work);
    return () => emit(s, ...work);
  },
  expectNews: expectFold,
  whileAway: (s) => emit(s, turn(s), turn(s)),
  expectToFollowAfter: expectToFoldAfter,
  async expectWritten(s, write, when) {
    emit(s, preview(s, "marked", write("preview")));
    await expectFold(s, when);
    for (const role of ROLES.filter((role) => s.has(role))) {
      emit(s, turn(s, { role, meta: { apiMessageId: "marked" } }, write(role)));
      await expectFold(s, when);
    }
  },
};

const keepingBusy =
  ({ startWork, expectNews }: Followed): Story =>
  async (s) => {
    for (let round = 0; round < BUSY_ROUNDS; round++) {
      const stop = s.time.every(BUSY_GAP_MS, startWork(s));
      await expectNews(s, `while events keep coming, ${BUSY_GAP_MS} ms apart`).finally(stop);
    }
  };

function tabCases({ whileAway, expectToFollowAfter }: Followed): Check["cases"] {
  async function away(s: Session, how: Absence, meanwhile: () => Promise<void>): Promise<void> {
    s.timeline.note("suite", `leaves the tab, which is now ${how}`);
    const comeBack = await s.client?.leave?.(how);
    await meanwhile();
    s.timeline.note("suite", "comes back to the tab");
    await comeBack?.();
  }
  const absences = { "a hidden tab": "hidden", "a frozen tab": "frozen", "the back button": "cached" } as const;
  return {
    ...casesFor<Absence>(absences, async (s, how) => {
      await away(s, how, async () => {
        await s.pause(s.options.slow ? SLOW_AWAY_MS : AWAY_MS);
        whileAway(s);
        await s.pause(ALLOWED.moment);
      });
      await expectToFollowAfter(s, `the tab had been ${how}`);
    }),
    async "many returns"(s) {
      for (let count = 0; count < MANY_RETURNS; count++) {
        await away(s, "hidden", () => s.pause(ALLOWED.quiet));
        await s.settle();
      }
      await expectToFollowAfter(s, `the tab had been hidden ${MANY_RETURNS} times`);
    },
  };
}

/** Plain text and Markdown both show a code span as it is written. Markdown may draw other tags, if it makes them safe. */
function markupCases({ expectWritten, expectToFollowAfter }: Followed): Check["cases"] {
  const inCode =
    (label: string, end = ""): Story =>
    (s) =>
      expectWritten(s, (place) => `\`${s.sidecar.marks.next(place, label)}${end}\``, "as the text that it is");
  return {
    tags: inCode("<b>", "</b>"),
    entities: inCode("&lt;"),
    async "a handler"(s) {
      const image = `<img src="data:," onerror="document.body.append('HANDLER','RAN')">`;
      await expectWritten(s, (place) => `${s.sidecar.marks.next(place)} ${image}`, "beside a tag");
      await expectToFollowAfter(s, "a tag");
      if (squeezed(s.app.text).includes("HANDLERRAN"))
        throw new Violation("The page ran a script that stood in the sidecar's text.", {
          expected: `${image} as text, or left out`,
        });
    },
  };
}

function checksOn(prefix: string, about: Check["about"], followed: Followed): Check[] {
  const common = { about, reliesOn: followed.reliesOn, heartbeatMs: RARE_HEARTBEAT_MS };
  return [
    { id: `${prefix}.busy`, ...common, isLast: true, cases: { "a busy agent": keepingBusy(followed) } },
    { id: `${prefix}.tab`, ...common, needs: "page", cases: tabCases(followed) },
    { id: `${prefix}.markup`, ...common, needs: "page", cases: markupCases(followed) },
  ];
}

export const LIVE_CHECKS = [
  ...checksOn("sync", ["state"], STATE),
  ...checksOn("transcript", ["conversation"], CONVERSATION),
];
