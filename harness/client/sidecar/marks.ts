import { randomInt } from "node:crypto";
import type { Subsystem } from "../../../specs/protocol/constants.ts";

/** A kind of text that an application may show. An `output` is that of a tool call. */
export type Place = Subsystem | "user" | "assistant" | "output" | "preview";

/** How a text begins. It is short, so that a page which cuts long text still shows it. */
export interface Mark {
  place: Place;
  text: string;
}

const LABELS: Record<Place, string> = {
  todos: "Task ",
  goal: "Goal ",
  plan: "Plan ",
  workflow: "Flow ",
  teammates: "Mate ",
  swarm: "Hive ",
  user: "Ask ",
  assistant: "Turn ",
  output: "Tool ",
  preview: "Note ",
};

/** A GUI's server may outlive a story, and a run. The numbers all have seven digits, so that none holds another. */
let lastNumber = randomInt(1_000_000, 9_000_000);

/** A style sheet may change the case of letters, and an animation may give each a box of its own. */
export const squeezed = (text: string) => text.replace(/\s+/g, "").toUpperCase();

/** The marks of one story, by which the suite knows its own texts again in a value or on a page. */
export class Marks {
  private readonly byNumber = new Map<string, Mark>();

  next(place: Place, label = LABELS[place]): string {
    const text = `${label}${++lastNumber}`;
    this.byNumber.set(String(lastNumber), { place, text });
    return text;
  }

  /** In their order, each as often as it stands there. */
  in(value: unknown): Mark[] {
    const text = squeezed(typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
    return [...text.matchAll(/(?<!\d)\d{7}/g)].flatMap(({ 0: number, index }) => {
      const mark = this.byNumber.get(number);
      return mark && text.endsWith(squeezed(mark.text), index + number.length) ? mark : [];
    });
  }
}

/** A few words by which a person can tell one value from another. */
export function gistOf(marks: readonly Mark[]): string {
  const newest = marks.slice(-6).map(({ text }) => text);
  return `${marks.length > newest.length ? `${marks.length - newest.length} more, ` : ""}${newest.join(", ") || "nothing"}`;
}
