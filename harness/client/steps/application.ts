import { show } from "../../runner/outcomes.ts";
import { isObject, type JsonObject } from "../json.ts";
import { nameOf } from "../sidecar/forms.ts";
import { gistOf, type Mark, type Place } from "../sidecar/marks.ts";
import type { ScriptedSidecar } from "../sidecar/sidecar.ts";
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
  /** Those in that text, old and new, or else those in the driver's state. */
  marks: Mark[] = [];
  /** Each that the page has shown so far. */
  readonly seen = new Set<Mark>();

  constructor(
    private readonly timeline: Timeline,
    private readonly sidecar: ScriptedSidecar,
  ) {}

  /** A log line may be JSON too, so a line counts only if it has the whole shape of a report. */
  take(line: JsonObject): void {
    const { event, state, view, ref, error, result } = line;
    const note = (what: string) => this.timeline.note("app", what);
    if (isObject(event) && "name" in event) {
      this.takeEvent({ name: event.name, data: event.data });
    } else if (isObject(state)) {
      this.takeState(state);
    } else if (isObject(view)) {
      this.view = view;
      note(`has the turns ${show(Array.isArray(view.turns) ? view.turns.map((turn) => turn?.id) : view.turns)}`);
    } else if (ref && (error || "result" in line) && !this.endings.has(ref)) {
      this.endings.set(ref, line);
      note(`gets ${error ? `the error ${show(error)}` : show(result)} for ${ref}`);
    }
  }

  marksIn(...places: Place[]): Mark[] {
    return this.marks.filter(({ place }) => places.includes(place));
  }

  private takeState(state: JsonObject): void {
    const names = Object.keys(this.sidecar.state);
    // Many JSON libraries leave a null out.
    const isReport = names.some((name) => name in state) || Object.values(this.sidecar.state).every((value) => !value);
    if (isReport) [this.state, this.marks] = [state, this.sidecar.marks.in(state)];
    this.timeline.note("app", `has ${isReport ? gistOf(this.marks) : `no ${names.join(" or ")} in ${show(state)}`}`);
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

  look(visible: string): void {
    const [before, text] = [this.marks, visible.replace(/\s+/g, " ").trim()];
    if (text === this.text) return;
    this.text = text;
    this.marks = this.sidecar.marks.in(text);
    for (const mark of this.marks) this.seen.add(mark);
    // The state and the conversation are told apart, so that a long one leaves room for the other.
    for (const isState of [true, false]) {
      const [old, shown] = [before, this.marks].map((marks) =>
        gistOf(marks.filter(({ place }) => place in this.sidecar.state === isState)),
      );
      if (shown !== old) this.timeline.note("app", `shows ${shown}`);
    }
  }
}
