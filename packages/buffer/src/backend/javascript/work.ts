/** Work in short pieces, which runs at once or between turns of the event loop. */

import type { Work } from '../contract.js';
import type { Memory } from './memory.js';

/** The longest that the event loop waits, give or take a piece. */
const TURN_MS = 4;

/** Does all of it now. */
export function finish(work: Work): void {
  while (!work.next().done);
}

/** A message comes at once, where a browser holds a timer back for 4 ms, or 1 s in a hidden tab. */
export function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.addEventListener('message', () => resolve(port1.close()));
    port1.start();
    port2.postMessage(null);
  });
}

/** Does it in turns. No JavaScript can keep `memories` from being detached, so they are checked. */
export async function finishLater(work: Work, memories: readonly Memory[]): Promise<void> {
  for (let end = performance.now() + TURN_MS; !work.next().done; ) {
    if (performance.now() < end) continue;
    await nextTurn();
    for (const memory of memories) memory.checkAttached();
    end = performance.now() + TURN_MS;
  }
}
