/** A figure in bytes, and how far it has risen from its lowest point since the last collection. */
export class Gauge {
  readonly #read: () => number;
  #lowest = Number.POSITIVE_INFINITY;

  constructor(read: () => number) {
    this.#read = read;
  }

  /** Whether it has risen by `bytes`, and by that share of its lowest point. */
  hasRisen(bytes: number, share = 0): boolean {
    const now = this.#read();
    this.#lowest = Math.min(this.#lowest, now);
    return now - this.#lowest >= Math.max(bytes, share * this.#lowest);
  }

  /** Counts from its present value, and gives that. */
  reset(): number {
    this.#lowest = this.#read();
    return this.#lowest;
  }
}
