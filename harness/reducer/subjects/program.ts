import type { ViewState } from "../../../specs/conversation/index.ts";
import { UserError } from "../../../specs/user-error.ts";
import { Violation } from "../../runner/outcomes.ts";
import { asciiJson } from "../../text/words.ts";
import type { Log, Reducer } from "../law.ts";
import { showEvents, showValue } from "../notation.ts";
import { evidenceIn, violation } from "../violation.ts";
import { Child, NoAnswer, Session, START_ALLOWANCE_MS } from "./child.ts";
import { firstFailure, type Hosting, type Subject, viewProblem } from "./subject.ts";

const PROTOCOL =
  "It must read one JSON array of events a line, and answer each at once with one line of JSON, flushed.\n" +
  "Anything else belongs on standard error.";

const A_PREVIEW: Log = [{ kind: "preview", preview: { messageId: "a", parentToolUseId: null, blocks: [] } }];

/** Judges a program, in any language, that folds one log a line. */
export async function programSubject(command: string, { timeoutMs, signal, afterwards }: Hosting): Promise<Subject> {
  const session = new Session("The program", () => new Child(command, signal), greet);

  async function greet(child: Child): Promise<void> {
    await foldIn(child, [], timeoutMs + START_ALLOWANCE_MS).catch((error) => {
      if (error instanceof NoAnswer) {
        throw new UserError(`Given the log [], the program ${error.message}.`, `${error.stderr}\n${PROTOCOL}`.trim());
      }
      if (!(error instanceof Violation)) throw error;
      throw new UserError(`${error.message}\nGiven the log [], it wrote ${error.evidence.actual}`, PROTOCOL);
    });
  }

  const reducerWith = (timeoutMs: number): Reducer => ({
    fold: (events) =>
      session
        .exchange((child) => foldIn(child, events, timeoutMs))
        .catch((error) => {
          throw error instanceof Violation ? error.with({ counterexample: showEvents(events) }) : error;
        }),
  });

  afterwards(() => session.close());
  await session.open();
  return {
    async obstacle({ id, needs, alsoPrograms }) {
      if (needs && !alsoPrograms) return "A program shows only whole folds. These laws need a JS or TS module.";
      if (id !== "preview.isolation") return undefined;
      // Each refusal would cost a restart, and show nothing.
      const folding = reducerWith(timeoutMs).fold(A_PREVIEW);
      const refusal = await folding.then(() => undefined, evidenceIn);
      return refusal ? "The program gives no state for a log with a preview in it. Have it skip previews." : undefined;
    },
    judge: (law, logs, timeoutMs) => firstFailure(law, logs, reducerWith(timeoutMs)),
  };
}

async function foldIn(child: Child, events: Log, timeoutMs: number): Promise<ViewState> {
  const line = await child.ask(asciiJson(events), timeoutMs);
  const junk = (what: string, text: string) =>
    violation({ message: `The program wrote ${what}.`, actual: showValue(text), breakdown: "refusal" });
  let state: ViewState;
  try {
    state = JSON.parse(line);
  } catch {
    throw junk("a line on standard output that is not JSON", line);
  }
  const problem = viewProblem(state);
  if (problem) throw junk(`JSON that is no ViewState: ${problem}`, line);
  if (child.surplus) throw junk("more than one line for one log", child.surplus);
  return state;
}
