/**
 * How race.mjs samples each kind of work. A library gets `rounds` samples, or fewer if they would
 * take over `budget`; a sample lasts at least `sample`; and `warmUp` comes first. All are in ns.
 */

import { awaitQuiet, sleep } from './threads.mjs';

/** For work of a millisecond or more: one call a sample, and fewer samples of a slow library. */
export function largeWork(quick) {
  const pause = quick ? undefined : () => sleep(0.5);
  return { rounds: quick ? 3 : 11, budget: 1.2e8, sample: 0, warmUp: 0, pause };
}

/** For shorter work: a sample is a batch of calls, once the compiler has had time to optimise them. */
export function smallWork(quick) {
  const [rounds, sample, warmUp] = quick ? [3, 2e5, 1e6] : [61, 5e5, 1e8];
  return { rounds, budget: Infinity, sample, warmUp };
}

/**
 * For work of a microsecond to many milliseconds, where a library may have threads. The pause lets
 * those of the last library fall asleep, and the lead-in warms the caches and threads of the next.
 */
export function middlingWork(quick) {
  const [rounds, sample, warmUp] = quick ? [3, 1e5, 0] : [25, 5e5, 5e7];
  return { rounds, budget: 4e7, sample, warmUp, pause: awaitQuiet, hasLeadIn: true };
}

/** For a millisecond or more of work on one thread, whose caller's code must be warm. */
export function pictureWork(quick) {
  const [rounds, warmUp] = quick ? [3, 0] : [21, 1e8];
  return { rounds, budget: 6e8, sample: 0, warmUp };
}

/** For a page, whose clock is coarser, and whose compiler takes longer over a long loop. */
export function browserWork(quick) {
  const [rounds, sample, warmUp] = quick ? [3, 2e5, 0] : [21, 2e6, 1.5e8];
  return { rounds, budget: 1.5e8, sample, warmUp };
}
