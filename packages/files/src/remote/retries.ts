/** Tries a request again after a failure that may pass. */

import { StridedError } from '@strided/layout';
import { retry } from '../libraries.js';
import { abortable, following } from '../parallel.js';

/** Retries follow after about 0.4, 0.8 and 1.5 seconds. */
const MOST_RETRIES = 3;
const FIRST_WAIT_MS = 250;

/** Earlier failures are forgotten after this much has arrived, so that a long download survives many. */
const FORGIVING_BYTES = 2 ** 22;

/** A failure that another attempt may not meet. */
export class Interruption extends Error {
  /** How long the server has asked to be left alone. */
  readonly waitMs: number;

  constructor(reason: string, waitMs = 0) {
    super(reason);
    this.waitMs = waitMs;
  }
}

async function wait(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const waited = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await abortable(waited, signal).finally(() => clearTimeout(timer));
}

/** The retries that one range has left. */
export class Retries {
  readonly #label: string;
  readonly #signal: AbortSignal | undefined;
  #failures = 0;
  #arrived = 0;

  constructor(label: string, signal: AbortSignal | undefined) {
    this.#label = label;
    this.#signal = signal;
  }

  /** Notes that bytes have arrived. */
  add(bytes: number): void {
    this.#arrived += bytes;
    if (this.#arrived >= FORGIVING_BYTES) this.#failures = 0;
  }

  /** Runs `attempt` until it is not interrupted. `first`, if given, is an attempt that has failed already. */
  async run<T>(attempt: () => Promise<T>, first?: Interruption): Promise<T> {
    // The library listens to its signal, and Node warns of a program's that has many listeners.
    const [{ signal }, forget] = following(this.#signal);
    try {
      return await retry()(
        (number) => (first && number === 1 ? Promise.reject(first) : attempt()),
        {
          retries: MOST_RETRIES - this.#failures,
          minTimeout: FIRST_WAIT_MS,
          randomize: true,
          signal,
          shouldRetry: async ({ error }) => {
            if (!(error instanceof Interruption)) return false;
            [this.#failures, this.#arrived] = [this.#failures + 1, 0];
            await wait(error.waitMs, signal);
            return true;
          },
        },
      );
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Interruption)) throw error;
      const message = `cannot read ${this.#label}, after ${MOST_RETRIES + 1} attempts: ${error.message}`;
      throw new StridedError('ERR_IO', message);
    } finally {
      forget();
    }
  }
}
