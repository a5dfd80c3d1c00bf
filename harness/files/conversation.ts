import { Calls } from "./calls.ts";
import { type Fields, quoted, turnsWithin } from "./fields.ts";
import type { Place } from "./findings.ts";
import { Previews } from "./previews.ts";

/** Follows one conversation through its runs. It keeps ids, states and places, and no turn's content. */
export class Conversation {
  readonly #calls = new Calls();
  readonly #previews = new Previews();
  readonly #turnIds = new Set<string>();
  #runsEnded = 0;
  #betweenRuns = false;

  /** Takes the turn of a turn event, the preview of a preview, and so on. */
  emit(kind: string, payload: Fields, place: Place): void {
    if (kind === "turn") this.#turn(payload, place);
    else if (kind === "preview") this.#previews.frame(payload, place);
    else if (kind === "snapshot") this.#betweenRuns = false;
    else if (kind === "result") {
      this.#previews.clear();
      this.#endRun();
    }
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
      place.breaks("stream.turn-after-end", message, `turn ${quoted(id)}`);
    }

    const turns = turnsWithin(turn, place);
    for (const inner of turns) this.#previews.turn(inner);
    // A late version of a turn belongs to the run that has ended. A new turn may be the first of another run.
    this.#calls.upsert(id, turns, this.#betweenRuns && known ? this.#runsEnded - 1 : this.#runsEnded);
  }
}
