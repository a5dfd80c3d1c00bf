import { Calls } from "./calls.ts";
import { type Fields, fieldsOf, quoted } from "./fields.ts";
import { type Findings, type Place, within } from "./findings.ts";
import { Previews } from "./previews.ts";
import { turnsWithin } from "./turn-walk.ts";

/** Follows one conversation through its runs. It keeps ids, states and places, and no turn's content. */
export class Conversation {
  readonly #calls: Calls;
  readonly #previews: Previews;
  readonly #turnIds = new Set<string>();
  #runsEnded = 0;
  #betweenRuns = false;

  constructor(private readonly findings: Findings) {
    this.#calls = new Calls(findings);
    this.#previews = new Previews(findings);
  }

  /** Takes a frame that has a `kind`, and says whether that is one of the contract's. */
  emit(frame: Fields, place: Place): boolean {
    const { kind } = frame;
    if (kind === "turn") this.#turn(fieldsOf(frame.turn), within(place, "turn"));
    else if (kind === "preview") this.preview(fieldsOf(frame.preview), within(place, "preview"));
    else if (kind === "snapshot") this.#betweenRuns = false;
    else if (kind === "result") {
      this.#previews.clear();
      this.#endRun();
    } else return kind === "notice";
    return true;
  }

  preview(preview: Fields, place: Place): void {
    this.#previews.frame(preview, place);
  }

  control({ kind, type, activity }: Fields): void {
    if (kind !== undefined || (type === "status" && activity === "idle")) this.#endRun();
    else if (type === "status") this.#betweenRuns = false;
  }

  end(): void {
    this.#calls.end(this.#runsEnded);
    this.#previews.end();
  }

  #endRun(): void {
    this.#runsEnded++;
    // A socket may report that a session is idle before anything has run.
    this.#betweenRuns = this.#turnIds.size > 0;
  }

  #turn(turn: Fields, place: Place): void {
    const { id, role } = turn;
    if (typeof id !== "string") return;
    const known = this.#turnIds.has(id);
    this.#turnIds.add(id);
    if (role === "user" && !known) this.#betweenRuns = false;
    if (this.#betweenRuns) {
      const message = `${quoted(id)} arrives after the end of its run`;
      this.findings.addAt("stream.turn-after-end", place, message, `turn ${quoted(id)}`);
    }

    const turns = turnsWithin(turn, place);
    for (const inner of turns) this.#previews.turn(inner);
    // A late version of a turn belongs to the run that has ended. A new turn may be the first of another run.
    this.#calls.upsert(id, turns, this.#betweenRuns && known ? this.#runsEnded - 1 : this.#runsEnded);
  }
}
