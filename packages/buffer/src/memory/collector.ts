/**
 * Releases the references of owners that are dropped without `close()`.
 *
 * Finalizers run only when the event loop turns, and registering one costs more than an import. So
 * a new owner waits in a list until the current job ends, and one closed by then is never registered.
 */

import { type AllocationRef, backend } from '../backend/index.js';

/** What the collector needs of a storage. */
interface Watched {
  readonly reference: AllocationRef | null;
  readonly closed: boolean;
  waitingAt: number;
}

/** Bounds what a long synchronous loop keeps from the collector. */
const MOST_WAITING = 4096;

const waiting: Watched[] = [];
let isScheduled = false;
let registry: FinalizationRegistry<AllocationRef> | undefined;

function registerWaiting(): void {
  const { allocations } = backend();
  // Releasing twice does nothing, so a closed owner need not be unregistered.
  registry ??= new FinalizationRegistry(allocations.release);
  for (let storage = waiting.pop(); storage !== undefined; storage = waiting.pop()) {
    storage.waitingAt = -1;
    registry.register(storage, storage.reference as AllocationRef);
    allocations.reportSize(storage.reference as AllocationRef);
  }
}

function endOfJob(): void {
  isScheduled = false;
  registerWaiting();
}

/** Starts watching a new owner. */
export function watch(storage: Watched): void {
  if (waiting.length >= MOST_WAITING) registerWaiting();
  storage.waitingAt = waiting.push(storage) - 1;
  if (!isScheduled) {
    isScheduled = true;
    Promise.resolve().then(endOfJob);
  }
}

/** Stops watching an owner that is being closed. */
export function unwatch(storage: Watched): void {
  if (storage.waitingAt < 0) return;
  const last = waiting.pop() as Watched;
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
export async function watchAfter(storage: Watched, work: () => Promise<void>): Promise<void> {
  if (storage.waitingAt < 0) return work();
  unwatch(storage);
  try {
    await work();
  } finally {
    setImmediate(() => storage.closed || watch(storage));
  }
}
