/**
 * The holders that the back end does not watch yet. Watching one costs as much as making it, and
 * most that are closed at all are closed soon, so a new one waits here first.
 */

/** An object that keeps something alive until it is closed or collected. */
export interface Holder {
  /** Its place in the list of those that wait; -1 if it has none. */
  waitingAt: number;
  /** The part of its weight that closing it is sure to give back. */
  weight: number;
  /** Has the back end watch it. Returns whether it may hold more than its weight tells. */
  register(): boolean;
}

const waiting: Holder[] = [];

/** Adds a new holder. */
export function addWaiting(holder: Holder): void {
  holder.waitingAt = waiting.push(holder) - 1;
}

/** Removes a holder that waits. */
export function removeWaiting(holder: Holder): void {
  const last = waiting.pop() as Holder;
  if (last !== holder) {
    waiting[holder.waitingAt] = last;
    last.waitingAt = holder.waitingAt;
  }
  holder.waitingAt = -1;
}

/** Registers them all, so that they can be collected. Returns whether any may hide its weight. */
export function registerWaiting(): boolean {
  let anyHides = false;
  for (let holder = waiting.pop(); holder !== undefined; holder = waiting.pop()) {
    holder.waitingAt = -1;
    if (holder.register()) anyHides = true;
  }
  return anyHides;
}
