/**
 * Tells V8 how much the process has grown, on behalf of holders that cannot tell what they keep
 * alive: a Python object, or another library's slice of a large block. V8 then collects when dropped
 * ones may be keeping much memory.
 *
 * Allocators keep freed memory resident, and garbage can fill that again without any growth. `malloc`
 * can be asked what is in use. For other allocators, such as Arrow's, each new holder is taken to
 * cost what holders did when the process last outgrew its peak.
 */

import { backend } from '../backend/index.js';
import { residentOffHeap } from './engine.js';

/** The process is measured no more often than this, nor for more than this share of the time. */
const SHORTEST_INTERVAL_MS = 2;
const MOST_TIME_SHARE = 1 / 50;

/** Past this size growth counts for less, so that loading a large model starts few collections. */
const LARGE_PROCESS = 512 * 2 ** 20;

/** V8 collects for about this many bytes that it is told of. */
export const COLLECTION_BYTES = 64 * 2 ** 20;

/** Garbage goes on piling up while V8 collects, and some outlasts one collection. */
const OVERSTATEMENT = 2;

/** Growth in fewer steps than this is something being loaded, and not the cost of each holder. */
const FEWEST_STEPS = 4;
const SMALLEST_STEP = 2 ** 20;

/** The estimate shrinks by this for each collection that it causes, since programs change. */
const DECAY = 0.98;

let reported = 0;
let isAwaitingCollection = false;
let collections: FinalizationRegistry<null> | undefined;

/** What is left of the growth is not garbage. */
function afterCollection(): void {
  isAwaitingCollection = false;
  report(-reported);
}

function report(bytes: number): void {
  const change = Math.max(Math.round(bytes), -reported);
  if (change === 0) return;
  if (change > 0 && !isAwaitingCollection) {
    isAwaitingCollection = true;
    collections ??= new FinalizationRegistry(afterCollection);
    collections.register({}, null);
  }
  reported += change;
  backend().allocations.reportBytes(change);
}

/** The growth that `malloc` does not explain, and the holders made, since the last estimate. */
let seen = { bytes: 0, steps: 0, holders: 0 };
let highestEstimate = 0;
let bytesPerHolder = 0;

function learn(step: number): void {
  if (step < SMALLEST_STEP) return;
  bytesPerHolder = Math.min(2 * bytesPerHolder, highestEstimate);
  if (seen.steps++ === 0) seen.holders = 1;
  seen.bytes += Math.min(step, COLLECTION_BYTES);
  if (seen.bytes < COLLECTION_BYTES || seen.steps < FEWEST_STEPS) return;
  bytesPerHolder = Math.max(bytesPerHolder, seen.bytes / seen.holders);
  highestEstimate = bytesPerHolder;
  seen = { bytes: 0, steps: 0, holders: 0 };
}

let knownBytes = (): number => 0;

/** Names bytes that V8 is told of in another way. Twice told, a temporary would start a collection. */
export function excludeFromGrowth(bytes: () => number): void {
  knownBytes = bytes;
}

let last: { resident: number; malloc: number; known: number } | undefined;
let highestResident = 0;
let share = 1;
let measuredAt = 0;
let interval = 0;

/** It walks every free block, which in a fragmented process takes milliseconds. */
function askMalloc(): number {
  const started = performance.now();
  const bytes = backend().allocations.mallocBytes();
  // One call that the scheduler interrupts must not put the next off for long.
  const affordable = (performance.now() - started) / MOST_TIME_SHARE;
  interval = Math.max(Math.min(affordable, 2 * interval), SHORTEST_INTERVAL_MS);
  return bytes;
}

function measure(): void {
  const resident = residentOffHeap();
  const malloc = askMalloc();
  const now = { resident, malloc, known: knownBytes() };
  const before = last ?? now;
  const [grown, allocated] = [resident - before.resident, malloc - before.malloc];
  last = now;
  share = LARGE_PROCESS / Math.max(resident, LARGE_PROCESS);
  learn(Math.min(grown - Math.max(allocated, 0), resident - highestResident));
  highestResident = Math.max(highestResident, resident);
  report(share * (grown + OVERSTATEMENT * (allocated - (now.known - before.known))));
}

/** Call it when such a holder is left to the collector. */
export function reportGrowth(): void {
  seen.holders++;
  if (bytesPerHolder >= 2 ** 12) {
    const bytes = share * OVERSTATEMENT * bytesPerHolder;
    bytesPerHolder *= DECAY ** (bytes / COLLECTION_BYTES);
    report(bytes);
  }
  const now = Date.now();
  if (Math.abs(now - measuredAt) < interval) return;
  measuredAt = now;
  measure();
}
