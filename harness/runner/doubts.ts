import type { Time } from "./time.ts";

/** Signs that a try may end badly through no fault of the subject's. */
export class Doubts {
  private signs: { from: number; allowedMs?: number }[] = [];

  constructor(private readonly time: Time) {}

  /** From now on, or once `allowedMs` have passed. */
  raise(allowedMs?: number): void {
    this.signs.push({ from: this.time.now() + (allowedMs ?? 0), allowedMs });
  }

  /** For a check that goes on to judge what none of them can explain. */
  dismiss(): void {
    this.signs = [];
  }

  /** Those that hold by now. */
  get standing(): { allowedMs?: number }[] {
    return this.signs.filter(({ from }) => from <= this.time.now());
  }
}
