/** The least milliseconds between two runs. */
export const LEAST_PAUSE_MS = 5;
const TIME_SHARE = 1 / 20;

/** Spaces out the runs of some work, so that it takes a small share of the time. */
export class Pace {
  #endedAt = Number.NEGATIVE_INFINITY;
  #pause = 0;

  isDue(): boolean {
    // A test framework may set the clock back.
    return Math.abs(performance.now() - this.#endedAt) >= this.#pause;
  }

  /** Runs `work`, and puts the next run off in step with the time that it took. */
  run<T>(work: () => T): T {
    const started = performance.now();
    const result = work();
    this.#endedAt = performance.now();
    // One run that the scheduler interrupts must not put the next off for long.
    const longest = 2 * this.#pause + LEAST_PAUSE_MS;
    const pause = Math.min((this.#endedAt - started) / TIME_SHARE, longest);
    this.#pause = Math.max(pause, LEAST_PAUSE_MS);
    return result;
  }
}
