import { isDeepStrictEqual } from "node:util";
import { ALLOWED } from "../../runner/allowances.ts";
import { clip, show, Violation } from "../../runner/outcomes.ts";
import type { Break } from "../sidecar/feed.ts";
import type { SseEvent } from "../sidecar/forms.ts";
import type { Reply } from "../sidecar/replies.ts";
import { gistOf, newTodo, type Todos } from "../sidecar/todos.ts";
import { differenceOf } from "./difference.ts";
import { several } from "./events.ts";
import type { Session } from "./session.ts";

const EVICTING_EVENTS = 300;
const NEXT_TRY_MS = ALLOWED.reconnect + ALLOWED.prompt;

const subjectsOf = (todos: Todos) => (todos ?? []).map(({ subject }) => subject);

/** The first todo gets a new subject, and a new todo takes the place of the others. */
export function nextTodos({ sidecar }: Session): Todos {
  const id = sidecar.todos?.[0]?.id;
  return [newTodo(id ? { id } : {}), newTodo()];
}

export function notice({ sidecar }: Session): SseEvent {
  return { name: "state.changed", data: { revision: ++sidecar.revision, subsystems: ["todos"], subsystem: "todos" } };
}

export function change(s: Session, todos = nextTodos(s)): void {
  s.sidecar.setTodos(todos);
  s.sidecar.events.push(notice(s));
}

/** Changes the todos, and lets the `state.changed` fall out of the log. */
export function changeAndEvict(s: Session): void {
  change(s);
  s.sidecar.events.push(...several(s, EVICTING_EVENTS));
  s.sidecar.events.evict();
}

export function isFresh({ app, isPage, sidecar }: Session, todos = sidecar.todos): boolean {
  if (isPage) return isDeepStrictEqual(app.subjects.sort(), subjectsOf(todos).sort());
  return !!app.state && isDeepStrictEqual(app.state.todos ?? null, todos);
}

function staleness({ app, isPage, sidecar: { todos } }: Session, when: string): Violation {
  const expected = gistOf(todos);
  if (isPage) {
    const missing = subjectsOf(todos).find((subject) => !app.subjects.includes(subject));
    const old = app.subjects.find((subject) => !subjectsOf(todos).includes(subject));
    const problem = missing ? `does not show ${show(missing)}` : `still shows ${show(old)}`;
    return new Violation(`The page ${problem} ${when}.`, { expected, actual: `the text ${show(app.text)}` });
  }
  if (!app.state) return new Violation(`The application has no todos ${when}.`);
  const actual = clip(gistOf(app.state.todos), 300);
  if (actual !== expected)
    return new Violation(`The application does not have the sidecar's todos ${when}.`, { expected, actual });
  const { path, ...values } = differenceOf(todos, app.state.todos, "todos");
  return new Violation(`The application's ${path} is not the sidecar's ${when}.`, values);
}

/** `when` ends the sentence of a failure. */
export function expectFresh(s: Session, when: string): Promise<void> {
  return s.until(
    () => isFresh(s),
    () => staleness(s, when),
  );
}

export async function changeAndExpect(s: Session, when: string, todos?: Todos): Promise<void> {
  const elapsed = s.time.stopwatch();
  change(s, todos);
  await expectFresh(s, when);
  s.reactionMs = elapsed();
}

/** Time for the client to do what it need not do, going by how fast it has been. */
export function reactionWindow(s: Session): number {
  return Math.min(300 + 2 * s.reactionMs, NEXT_TRY_MS);
}

/** The application has never had the state. A page that ends so cannot be tested. */
export class NoFirstValue extends Violation {}

/** How most stories about state begin. After it, the client has a stream or it polls. */
export async function followState(s: Session): Promise<void> {
  s.follow("state");
  await expectFresh(s, "at the start").catch((error) => {
    throw error instanceof Violation ? new NoFirstValue(error.message, error.evidence) : error;
  });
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

/** Waits until the client has made that many reads, unless it has the state without them. */
export function awaitReads(s: Session, reads: readonly unknown[], count = 1): Promise<void> {
  const problem = count > 1 ? "did not try again after a failed read" : "did not read the state";
  return s.until(() => reads.length >= count || isFresh(s), `The client ${problem}.`);
}
