/**
 * Releases the references of owners that are dropped without `close()`.
 *
 * Finalizers run only when the event loop turns, and registering one costs more than an import. So
 * a new owner waits in a list until the current job ends, and one closed by then is never registered.
 */

import { addon } from './addon.js';
import type { Storage } from './storage.js';

/** Bounds what a long synchronous loop keeps from the collector. */
const MOST_WAITING = 4096;

const waiting: Storage[] = [];
let isScheduled = false;
let registry: FinalizationRegistry<number> | undefined;

function registerWaiting(): void {
  // The addon ignores the stale handle of a closed owner, so nothing is ever unregistered.
  registry ??= new FinalizationRegistry((handle) => addon().release(handle));
  for (let storage = waiting.pop(); storage !== undefined; storage = waiting.pop()) {
    storage.waitingAt = -1;
    registry.register(storage, storage.handle);
    addon().reportSize(storage.handle);
  }
}

function endOfJob(): void {
  isScheduled = false;
  registerWaiting();
}

/** Starts watching a new owner. */
export function watch(storage: Storage): void {
  if (waiting.length >= MOST_WAITING) registerWaiting();
  storage.waitingAt = waiting.push(storage) - 1;
  if (!isScheduled) {
    isScheduled = true;
    Promise.resolve().then(endOfJob);
  }
}

/** Stops watching an owner that is being closed. */
export function unwatch(storage: Storage): void {
  if (storage.waitingAt < 0) return;
  const last = waiting.pop() as Storage;
  if (last !== storage) {
    waiting[storage.waitingAt] = last;
    last.waitingAt = storage.waitingAt;
  }
  storage.waitingAt = -1;
}

/**
 * Leaves a new owner unwatched until a turn after `work` ends. It cannot be collected before then,
 * and reporting its size would only start a collection that stalls the event loop.
 */
export async function watchAfter(storage: Storage, work: () => Promise<void>): Promise<void> {
  if (storage.waitingAt < 0) return work();
  unwatch(storage);
  try {
    await work();
  } finally {
    setImmediate(() => storage.closed || watch(storage));
  }
}
