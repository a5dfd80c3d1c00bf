// The control methods that wait for something, or end a wait. One that times out says what happened instead.

import { distance } from "fastest-levenshtein";
import type { JournalEntry, MockCall } from "../../specs/control.ts";
import { printable } from "../../specs/printable.ts";
import { UserError } from "../../specs/user-error.ts";
import { nextTurn, type Watch, waitFor } from "../core/async.ts";
import { systemClock } from "../core/clock.ts";
import { Refusal } from "../core/refusal.ts";
import { holdsIn } from "../scenario/operator.ts";
import { checked } from "./inputs.ts";
import type { Controls } from "./interface.ts";
import type { Lifecycle } from "./lifecycle.ts";

const DEFAULT_WAIT_MS = 5000;
const SHOWN = 5;
const LINE_LENGTH = 200;

/** Something that happened, by the name or path under which one would look for it. */
type Happening = [key: string, line: string];

const clipped = (text: string) => printable(text.length > LINE_LENGTH ? `${text.slice(0, LINE_LENGTH)}…` : text);

function ofCall({ name, args, ending, error }: MockCall): Happening {
  return [
    name,
    `${clipped(`${name} ${JSON.stringify(args)}`)} (${ending ?? "running"}${error ? `: ${clipped(error.code)}` : ""})`,
  ];
}

function ofEntry(entry: JournalEntry): Happening {
  if (entry.kind === "event") return [entry.name, `event ${clipped(entry.name)}`];
  const { method, path, state, response } = entry;
  return [path, `${method} ${clipped(path)} (${state}${response ? `, ${response.status}` : ""})`];
}

/** The nearest by their key, then by their whole line. With nothing to compare to, the newest. */
function nearest(plural: string, happened: Happening[], [key, line]: Partial<Happening> = []): string {
  const byLine = new Map<string, { far: number; count: number }>();
  const from = (wanted: string | undefined, text: string) => (wanted ? distance(clipped(wanted), clipped(text)) : 0);
  for (const one of happened.toReversed()) {
    const { far = from(key, one[0]) * 1000 + from(line, one[1]), count = 0 } = byLine.get(one[1]) ?? {};
    byLine.set(one[1], { far, count: count + 1 });
  }
  const shown = [...byLine].sort(([, a], [, b]) => a.far - b.far).slice(0, SHOWN);
  const lines = shown.map(([text, { count }]) => `\n  ${text}${count > 1 ? `, ${count} times` : ""}`);
  return lines.length > 0
    ? `The ${key ? "nearest" : "newest"} ${plural}:${lines.join("")}`
    : `There were no ${plural}.`;
}

export function createWaits(mock: Lifecycle) {
  const { journal, calls, statusChanged, operator, script } = mock;

  /** The time-out is in real time. */
  async function within<T>(what: string, watch: Watch<T>, instead: () => string, timeoutMs = DEFAULT_WAIT_MS) {
    checked("timeoutMs", timeoutMs);
    const message = () => [`No ${what} within ${timeoutMs} ms.`, mock.down() ?? [], instead()].flat().join(" ");
    return waitFor<T>((found, fail) => {
      const stops = [
        watch(found, fail),
        systemClock.after(timeoutMs, () => fail(new Refusal("timeout", message(), 408))),
      ];
      return () => stops.map((stop) => stop());
    }, mock.closed);
  }

  const oldest =
    <Prompt>(pending: () => Prompt[]): Watch<Prompt> =>
    (found) => {
      const look = () => pending().slice(0, 1).forEach(found);
      look();
      return statusChanged.on(look);
    };

  const nearestCalls = (wanted?: Happening) => nearest("calls", calls.read().map(ofCall), wanted);

  /** Those that the scenario writes out, and those that its functions have come to. */
  const holdNames = () => [...new Set([...holdsIn(script.playing()), ...operator.holds.namesMet()])];
  const listOfHolds = (names = holdNames()) =>
    names.length > 0 ? `The holds are ${names.map(clipped).join(", ")}.` : "The scenario has no holds.";

  return {
    nextApproval: (timeoutMs) => within("approval came", oldest(operator.approvals.pending), nearestCalls, timeoutMs),
    nextQuestion: (timeoutMs) => within("question came", oldest(operator.questions.pending), nearestCalls, timeoutMs),
    async waitFor(filter, timeoutMs) {
      const what = `journal entry that matches ${JSON.stringify(checked("filter", filter))} came`;
      const instead = () =>
        nearest("entries", journal.read({ kind: filter.kind }).map(ofEntry), [filter.path ?? filter.name]);
      return within(what, journal.firstMatch(filter), instead, timeoutMs) as never;
    },
    async waitForCall(name, args, timeoutMs) {
      checked("call", { name, args });
      const wanted = `${name} ${JSON.stringify(args ?? {})}`;
      const what = `call that matches ${clipped(wanted)} came`;
      const read = await within(what, calls.firstMatch(name, args), () => nearestCalls([name, wanted]), timeoutMs);
      // By then the tool has done all that takes no time.
      await nextTurn();
      return read() as never;
    },
    async reached(name, timeoutMs) {
      const what = `call or reply reached the hold ${clipped(checked("name", name))}`;
      const instead = () => {
        const waiting = operator.holds.pending().map((hold) => ` Something waits at ${clipped(hold.name)}.`);
        const clock = mock.status().clock.manual
          ? " The clock is manual, so a pause before a hold needs advance()."
          : "";
        const posts = nearest("POST requests", journal.read({ method: "POST" }).map(ofEntry));
        return `${listOfHolds()}${[...new Set(waiting)].join("")}${clock} ${posts}`;
      };
      const held = oldest(() => operator.holds.waitingAt(name));
      await within(what, held, instead, timeoutMs);
      // By then all that came before the hold has been sent.
      await nextTurn();
    },
    release(name) {
      if (!holdNames().includes(checked("name", name)))
        throw new UserError(`There is no hold ${name}. ${listOfHolds()}`);
      operator.holds.release(name);
    },
  } satisfies Partial<Controls>;
}
