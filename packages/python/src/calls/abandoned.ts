/**
 * Bounds the threads of aborted iterations. A step that waits in native code, as for a socket, cannot
 * be woken, and keeps its thread until the wait ends.
 */

import { StridedError } from '@strided/layout';

const MOST_ABANDONED = 64;

/** Most aborted steps end at once, so a burst of aborts is given time. */
const [PATIENCE_MS, TICK_MS] = [2000, 10];

let abandoned = 0;

/** Counts a thread until its aborted step has ended. */
export function noteAbandoned(ended: Promise<void>): void {
  abandoned++;
  ended.then(() => abandoned--);
}

/** Whether another iteration may have a thread. */
export function isThreadToSpare(): boolean {
  return abandoned < MOST_ABANDONED;
}

/** Waits until one may, or rejects. */
export async function threadToSpare(): Promise<void> {
  for (let waited = 0; waited < PATIENCE_MS; waited += TICK_MS) {
    await new Promise((resolve) => setTimeout(resolve, TICK_MS));
    if (isThreadToSpare()) return;
  }
  throw new StridedError(
    'ERR_UNAVAILABLE',
    `${abandoned} aborted iterations still wait in native code, each on a thread, so no more can ` +
      'start; end what they wait for, or give their waits a timeout',
  );
}
