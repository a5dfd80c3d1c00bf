/** Lets work in as soon as it fits. What is too heavy for the room runs alone. */
export class Room {
  private readonly waiting = new Set<{ weight: number; enter(): void }>();
  private inside = 0;

  constructor(
    private readonly atOnce = 1,
    private free = Number.POSITIVE_INFINITY,
  ) {}

  async take<T>(weight: number, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((enter) => {
      this.waiting.add({ weight, enter });
      this.admit();
    });
    try {
      return await work();
    } finally {
      this.inside--;
      this.free += weight;
      this.admit();
    }
  }

  private admit(): void {
    for (const next of this.waiting) {
      if (this.inside > 0 && (this.inside >= this.atOnce || next.weight > this.free)) continue;
      this.waiting.delete(next);
      this.inside++;
      this.free -= next.weight;
      next.enter();
    }
  }
}
