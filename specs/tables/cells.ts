// What every table may say of a cell in place of playing it. A test fails on a cell that says nothing.

/** The cell is a story of its own, in the check with that id. */
export interface Story {
  story: string;
}

/** Why the cell cannot happen, or cannot be brought about from outside. */
export interface Excuse {
  excuse: string;
}
