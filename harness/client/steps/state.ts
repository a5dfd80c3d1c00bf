import { isDeepStrictEqual } from "node:util";
import type { Subsystem } from "../../../specs/protocol/constants.ts";
import { ALLOWED } from "../../runner/allowances.ts";
import { show, Violation } from "../../runner/outcomes.ts";
import { isObject } from "../json.ts";
import type { Break } from "../sidecar/feed.ts";
import { gistOf } from "../sidecar/marks.ts";
import type { Reply } from "../sidecar/replies.ts";
import type { State, Writer } from "../sidecar/state.ts";
import { differenceOf } from "./difference.ts";
import { notice, progress } from "./payloads.ts";
import type { Session } from "./session.ts";

const EVICTING_EVENTS = 300;
const NEXT_TRY_MS = ALLOWED.reconnect + ALLOWED.prompt;

export function nextState(s: Session, write?: Writer): State {
  return s.sidecar.newValues(s.subsystems, write);
}

/** One event tells of it all, since a second would bring in what a client has missed of the first. */
export function change(s: Session, values = nextState(s)): void {
  s.sidecar.setState(values);
  s.sidecar.events.push(notice(s, Object.keys(values)));
}

/** Changes the state, and lets the `state.changed` fall out of the log. */
export function changeAndEvict(s: Session): void {
  change(s);
  s.sidecar.events.push(...Array.from({ length: EVICTING_EVENTS }, () => progress(s)));
  s.sidecar.events.evict();
}

/** What is wrong with the texts that the application has of a subsystem, if anything. */
export function flawInMarks(s: Session, name: Subsystem, state = s.sidecar.state): string | undefined {
  const [due, shown] = [s.sidecar.marks.in(state[name]), s.app.marksIn(name)];
  const [missing, old] = [due.find((mark) => !shown.includes(mark)), shown.find((mark) => !due.includes(mark))];
  return missing ? `does not show ${show(missing.text)}` : old && `still shows ${show(old.text)}`;
}

function staleSubsystem(s: Session, state = s.sidecar.state): Subsystem | undefined {
  return s.subsystems.find((name) =>
    s.has("page")
      ? flawInMarks(s, name, state)
      : !s.app.state || !isDeepStrictEqual(s.app.state[name] ?? null, state[name]),
  );
}

export const isFresh = (s: Session, state?: State) => !staleSubsystem(s, state);

/** `when` ends the sentence. */
export function staleness(s: Session, when: string): Violation {
  const { app, sidecar } = s;
  const name = staleSubsystem(s) ?? "todos";
  const [due, held, flaw] = [sidecar.state[name], app.state?.[name], flawInMarks(s, name)];
  const expected = `${name}: ${gistOf(sidecar.marks.in(due))}`;
  if (s.has("page"))
    return new Violation(`The page ${flaw} ${when}.`, { expected, actual: `the text ${show(app.text)}` });
  if (!app.state) return new Violation(`The application has no ${name} ${when}.`);
  const problem = `The application does not have the sidecar's ${name} ${when}`;
  if (isObject(held) && name in held)
    return new Violation(`${problem}, but the whole result of /state/${name}.`, {
      expected: show(due),
      actual: show(held),
    });
  if (flaw) return new Violation(`${problem}.`, { expected, actual: `${name}: ${gistOf(app.marksIn(name))}` });
  const { path, ...values } = differenceOf(due, held, name);
  return new Violation(`The application's ${path} is not the sidecar's ${when}.`, values);
}

export function expectFresh(s: Session, when: string): Promise<void> {
  return s.until(
    () => isFresh(s),
    () => staleness(s, when),
  );
}

export async function changeAndExpect(s: Session, when: string, values?: State): Promise<void> {
  const elapsed = s.time.stopwatch();
  change(s, values);
  await expectFresh(s, when);
  s.reactionMs = elapsed();
}

/** The application has caught up, and goes on from there. */
export async function expectToFollowAfter(s: Session, what: string): Promise<void> {
  await expectFresh(s, `after ${what}`);
  await s.settle();
  await changeAndExpect(s, `after a change that followed ${what}`);
}

/** Time for the client to do what it need not do, going by how fast it has been. */
export function reactionWindow(s: Session): number {
  return Math.min(300 + 2 * s.reactionMs, NEXT_TRY_MS);
}

/** How most stories about state begin. After it, the client has a stream or it polls. */
export async function followState(s: Session): Promise<void> {
  s.follow();
  await expectFresh(s, "at the start");
  await s.settle();
  await changeAndExpect(s, "after a change");
}

/** Breaks the stream, and acts at the last moment before the next one opens. A client that polls is never away. */
export async function whileAway(s: Session, how: Break, act: () => void, firstTry?: Reply): Promise<void> {
  await s.settle();
  const { sidecar } = s;
  const hadStream = sidecar.events.streams.size > 0;
  const held = sidecar.intercept("stream");
  const nextTry = () => s.within(NEXT_TRY_MS, () => held.requests.length);
  sidecar.events.break(how);
  if (hadStream && (await nextTry()) && firstTry) {
    for (const request of held.requests.splice(0)) request.answer(firstTry);
    await nextTry();
  }
  act();
  held.release();
}

/** Waits until the client has made a read, unless it has the state without one. */
export function awaitRead(s: Session, reads: readonly unknown[]): Promise<void> {
  return s.until(() => reads.length || isFresh(s), "The client did not read the state.");
}
