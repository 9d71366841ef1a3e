/**
 * Releases the references of owners that are dropped without `close()`.
 *
 * Finalizers run only when the event loop turns, and registering one costs more than an import. So
 * a new owner waits in a list until the current job ends, and one closed by then is never registered.
 */

import { type AllocationRef, backend } from '../backend/index.js';
import { afterTurn } from './engine.js';
import { COLLECTION_BYTES, reportGrowth } from './growth.js';

/** What the collector needs of a storage. */
interface Watched {
  readonly reference: AllocationRef | null;
  readonly closed: boolean;
  readonly origin: { readonly resource?: unknown } | null;
  waitingAt: number;
}

/** Bounds what a long synchronous loop keeps from the collector. */
const MOST_WAITING = 4096;

const REMINDER_MS = 200;
const MOST_REMINDERS = 5;

const waiting: Watched[] = [];
const capsules: object[] = [];
let isScheduled = false;
let registry: FinalizationRegistry<AllocationRef> | undefined;

/** Kept apart from the reporting, which may start a collection that must not find them here. */
function registerWaiting(): { references: AllocationRef[]; hasImports: boolean } {
  // Releasing twice does nothing, so a closed owner need not be unregistered.
  registry ??= new FinalizationRegistry(backend().allocations.release);
  const references: AllocationRef[] = [];
  let hasImports = false;
  for (let storage = waiting.pop(); storage !== undefined; storage = waiting.pop()) {
    storage.waitingAt = -1;
    registry.register(storage, storage.reference as AllocationRef);
    references.push(storage.reference as AllocationRef);
    hasImports ||= storage.origin?.resource === undefined;
  }
  return { references, hasImports };
}

let reminder: NodeJS.Timeout | undefined;
let collections: FinalizationRegistry<NodeJS.Timeout> | undefined;

/**
 * A collection that is already under way keeps what was alive when it began, and V8 then sees no
 * reason for another. So it is reminded, until one has taken an object that is garbage as of now.
 */
function ensureCollection(): void {
  const { allocations } = backend();
  clearInterval(reminder);
  let left = MOST_REMINDERS;
  reminder = setInterval(() => {
    if (--left === 0) clearInterval(reminder);
    allocations.reportBytes(2 * COLLECTION_BYTES);
    allocations.reportBytes(-2 * COLLECTION_BYTES);
  }, REMINDER_MS);
  reminder.unref?.();
  collections ??= new FinalizationRegistry(clearInterval);
  collections.register({}, reminder);
}

function reportWaiting(): void {
  const { allocations, exchange } = backend();
  const hasCapsules = capsules.length > 0;
  while (capsules.length > 0) exchange.reportCapsuleSize(capsules.pop() as object);
  const { references, hasImports } = registerWaiting();
  const bytes = references.reduce((sum, reference) => sum + allocations.reportSize(reference), 0);
  if (bytes >= 2 * COLLECTION_BYTES) ensureCollection();
  if (hasImports || hasCapsules) reportGrowth();
}

function endOfJob(): void {
  isScheduled = false;
  reportWaiting();
}

function makeRoom(list: unknown[]): void {
  if (list.length >= MOST_WAITING) reportWaiting();
  if (!isScheduled) {
    isScheduled = true;
    Promise.resolve().then(endOfJob);
  }
}

/** Starts watching a new owner. */
export function watch(storage: Watched): void {
  makeRoom(waiting);
  storage.waitingAt = waiting.push(storage) - 1;
}

/** Reports what a new capsule keeps alive, unless it is consumed within this job. */
export function watchCapsule<C extends object>(capsule: C): C {
  makeRoom(capsules);
  capsules.push(capsule);
  return capsule;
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
    afterTurn(() => storage.closed || watch(storage));
  }
}
