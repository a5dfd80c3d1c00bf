import { clip, show } from "../../runner/outcomes.ts";
import { isObject, type JsonObject } from "../json.ts";
import { nameOf } from "../sidecar/forms.ts";
import type { ScriptedSidecar } from "../sidecar/sidecar.ts";
import { gistOf } from "../sidecar/todos.ts";
import type { Timeline } from "../timeline.ts";
import { type Handed, Ledger } from "./ledger.ts";

/** What the application has ended up with, as its driver reports it or its page shows it. */
export class Application {
  readonly events = new Ledger();
  state: JsonObject | undefined;
  view: JsonObject | undefined;
  /** How calls have ended, by `ref`. */
  readonly endings = new Map<unknown, JsonObject>();
  /** A page's visible text. */
  text = "";

  constructor(
    private readonly timeline: Timeline,
    private readonly sidecar: ScriptedSidecar,
  ) {}

  /** The subjects, old and new, that the page shows. A style sheet may change the case of their letters. */
  get subjects(): string[] {
    const text = this.text.toUpperCase();
    return [...this.sidecar.everySubject].filter((subject) => text.includes(subject.toUpperCase()));
  }

  /** A log line may be JSON too, so a line counts only if it has the whole shape of a report. */
  take(line: JsonObject): void {
    const { event, state, view, ref, error, result } = line;
    const note = (what: string) => this.timeline.note("app", what);
    if (isObject(event) && "name" in event) {
      this.takeEvent({ name: event.name, data: event.data });
    } else if (isObject(state)) {
      // Many JSON libraries leave a null out.
      const hasTodos = "todos" in state || this.sidecar.todos === null;
      if (hasTodos) this.state = state;
      note(hasTodos ? `has ${gistOf(state.todos)}` : `has a state with no todos: ${show(state)}`);
    } else if (isObject(view)) {
      this.view = view;
      note(`has the turns ${show(Array.isArray(view.turns) ? view.turns.map((turn) => turn?.id) : view.turns)}`);
    } else if (ref && (error || "result" in line) && !this.endings.has(ref)) {
      this.endings.set(ref, line);
      note(`gets ${error ? `the error ${show(error)}` : show(result)} for ${ref}`);
    }
  }

  /** The timeline of a wrong event ends with it, so that what follows does not push it out. */
  private takeEvent(handed: Handed): void {
    const due = this.events.receive(handed);
    if (due) this.timeline.note("app", `is handed ${nameOf(due)}`, "events");
    else this.timeline.note("app", `is handed ${show(handed.name)} with ${show(handed.data)}`);
    const { violation } = this.events;
    if (violation && !violation.evidence.timeline)
      this.events.violation = violation.with({ timeline: String(this.timeline) });
  }

  look(text: string): void {
    const before = this.subjects.join(", ");
    this.text = text.replace(/\s+/g, " ").trim();
    const shown = this.subjects.join(", ");
    if (shown !== before) this.timeline.note("app", `shows ${clip(shown, 150) || "no todo"}`);
  }
}
