/** Keeps the requests for one model to a few at a time. */

import { abortable } from '../parallel.js';

/** As many as a browser sends to one server. */
export const MOST_REQUESTS = 6;

/** Requests take their turns in the order in which they asked. */
export class Slots {
  #free = MOST_REQUESTS;
  readonly #waiting: (() => void)[] = [];

  /** Waits for one, which the caller gives back unless this rejects. */
  async take(signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    if (this.#free > 0) return void this.#free--;
    const turn = new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      await abortable(turn, signal);
    } catch (error) {
      void turn.then(() => this.giveBack());
      throw error;
    }
  }

  giveBack(): void {
    const next = this.#waiting.shift();
    if (next === undefined) this.#free++;
    else next();
  }
}
