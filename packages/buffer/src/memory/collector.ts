/**
 * Frees what programs drop without `close()`: it decides when V8 collects, and then has the back end
 * sweep. docs/collection.md explains the rules.
 */

import { backend } from '../backend/index.js';
import { afterQuiet, collectGarbage, residentOffHeap, usedHeap } from './engine.js';
import { Gauge } from './gauge.js';
import { DESCRIPTOR, HOLDER } from './generated/weight.js';
import { addWaiting, type Holder, registerWaiting, removeWaiting } from './holders.js';
import { LEAST_PAUSE_MS, Pace } from './pace.js';

/** The growth for which V8's young generation is collected, which takes about 0.1 ms. */
const LEAST_YOUNG_BYTES = 16 * 2 ** 20;
/** It doubles after this many collections in a row that leave a quarter of it. */
const POOR_IN_A_ROW = 3;
/** The least growth for which the whole heap is collected, which takes 5 ms or more. */
const FULL_BYTES = 128 * 2 ** 20;
/** A program that has dropped no holder for this long will cause no more pressure. */
const QUIET_MS = 1000;

/** The weight of what the main addon does not count: descriptors, and Python's objects. */
const otherWeights: (() => number)[] = [];

function heldWeight(): number {
  return otherWeights.reduce((sum, read) => sum + read(), backend().collector.heldWeight());
}

const sinceYoung = /* @__PURE__ */ new Gauge(heldWeight);
const sinceFull = /* @__PURE__ */ new Gauge(heldWeight);
/** Either can miss growth: `malloc` is not every library's, and freed memory may stay resident. */
const processSinceFull = [
  /* @__PURE__ */ new Gauge(() => backend().collector.mallocBytes()),
  /* @__PURE__ */ new Gauge(residentOffHeap),
];

/** Each has its own pace, so that slow collections do not put off the measuring. */
const collecting = /* @__PURE__ */ new Pace();
const measuring = /* @__PURE__ */ new Pace();

/** The weight of the holders that were made since the last look, and its highest value so far. */
let newWeight = 0;
let highestNewWeight = 0;
let youngBytes = LEAST_YOUNG_BYTES;
let poorCollections = 0;
let hasHidden = false;
let clockReadAt = 0;
let survivingWeight = 0;
let hasStarted = false;
let isSweeping = false;
let isJobEndQueued = false;

/** Makes the holders that wait known to the back end. */
export function registerHolders(): void {
  if (registerWaiting()) hasHidden = true;
}

/** Letting go runs users' `release` functions, which may allocate. */
function sweep(includesOld: boolean): void {
  if (isSweeping) return;
  isSweeping = true;
  try {
    backend().collector.sweep(includesOld);
  } finally {
    isSweeping = false;
  }
  survivingWeight = sinceYoung.reset();
  if (includesOld) sinceFull.reset();
}

function collectYoung(): void {
  collecting.run(() => collectGarbage('minor'));
  // The sweep's time is the program's own, which `close()` would take too.
  sweep(false);
}

/** One full collection. `beforeSweep` runs before any of the program's code can. */
export function collectOnce(beforeSweep?: () => void): void {
  registerHolders();
  collectGarbage('major');
  beforeSweep?.();
  sweep(true);
  // This one also waits for V8 to let go of the bytes of the `ArrayBuffer`s that have just died.
  collectGarbage('minor');
  sweep(true);
}

/** Each frees the garbage that V8 cannot tell by itself. */
const cycleCollectors: (() => void)[] = [];

/** Has `collect` run after each full collection. */
export function addCycleCollector(collect: () => void): void {
  cycleCollectors.push(collect);
}

/** Frees all that has been dropped. */
export function collectAll(): void {
  collectOnce();
  if (!isSweeping) for (const collect of cycleCollectors) collect();
  for (const gauge of processSinceFull) gauge.reset();
}

/** A full collection takes time in step with the heap, so a large heap gets more room. */
function isWorthFull(gauge: Gauge): boolean {
  return gauge.hasRisen(FULL_BYTES, 1 / 2) && gauge.hasRisen(usedHeap());
}

function isTimeUp(): boolean {
  return Math.abs(Date.now() - clockReadAt) >= LEAST_PAUSE_MS;
}

/** A holder that outlives two young collections needs a full one, so if they keep doing that, give them longer. */
function collectByWeight(): void {
  const before = survivingWeight;
  collectYoung();
  poorCollections = survivingWeight - before >= youngBytes / 4 ? poorCollections + 1 : 0;
  if (poorCollections === POOR_IN_A_ROW) {
    youngBytes = Math.min(2 * youngBytes, FULL_BYTES / 2);
    poorCollections = 0;
  }
  if (isWorthFull(sinceFull)) collectAll();
}

function hasProcessGrown(): boolean {
  return [sinceFull, ...processSinceFull].some(isWorthFull);
}

/** Whatever a holder hides took time to fill, so collecting by the clock bounds it. */
function collectByClock(): void {
  if (hasHidden) {
    const hasGrown = measuring.isDue() && measuring.run(hasProcessGrown);
    if (hasGrown || collecting.isDue()) {
      hasHidden = false;
      collectYoung();
      if (hasGrown && hasProcessGrown()) collectAll();
    }
  }
  clockReadAt = Date.now();
}

function look(): void {
  if (isSweeping) return;
  registerHolders();
  newWeight = highestNewWeight = 0;
  if (sinceYoung.hasRisen(youngBytes)) collectByWeight();
  if (isTimeUp()) collectByClock();
}

/** Call it before making a holder. It may collect, and run users' `release` functions. */
export function makeRoom(): void {
  // A loop that closes what it makes never gets past this.
  if (newWeight <= highestNewWeight) return;
  highestNewWeight = newWeight;
  if (newWeight >= DESCRIPTOR || isTimeUp()) look();
}

let droppedBytes = 0;

/** Call it for an `ArrayBuffer` that is used once, as a download's are. V8 would let over 100 MB of them wait. */
export function countDropped(bytes: number): void {
  droppedBytes += bytes;
  if (droppedBytes < LEAST_YOUNG_BYTES / 2) return;
  droppedBytes = 0;
  collectGarbage('minor');
}

function whenQuiet(): void {
  look();
  youngBytes = LEAST_YOUNG_BYTES;
  collectYoung();
  if (sinceFull.hasRisen(usedHeap() / 8)) collectAll();
  backend().collector.reportWeight(survivingWeight);
}

let collections: FinalizationRegistry<null> | undefined;

/** V8 also collects by itself, in the background, and sooner when it is told what has survived. */
function sweepAfterCollections(): void {
  collections ??= new FinalizationRegistry(() => {
    sweepAfterCollections();
    sweep(true);
    backend().collector.reportWeight(survivingWeight);
  });
  collections.register({}, null);
}

function endOfJob(): void {
  isJobEndQueued = false;
  registerHolders();
  if (newWeight <= 0) return;
  backend().collector.reportWeight(survivingWeight);
  afterQuiet(QUIET_MS, whenQuiet);
}

/** Starts the gauges, and the sweeps that follow V8's own collections. */
function start(): void {
  hasStarted = true;
  sinceYoung.reset();
  sinceFull.reset();
  sweepAfterCollections();
}

function count(weight: number): void {
  newWeight += weight + HOLDER;
  if (isJobEndQueued) return;
  if (!hasStarted) start();
  isJobEndQueued = true;
  Promise.resolve().then(endOfJob);
}

/** Has a new holder freed if it is dropped. */
export function watch(holder: Holder): void {
  addWaiting(holder);
  count(holder.weight);
}

/** Call it when a holder is closed. */
export function unwatch(holder: Holder): void {
  if (holder.waitingAt < 0) return;
  removeWaiting(holder);
  newWeight -= holder.weight + HOLDER;
}

/** Counts a new holder that the back end watches from the start: a capsule, or a typed array. */
export function countWatched(hidesWeight: boolean): void {
  if (hidesWeight) hasHidden = true;
  count(0);
}

/** Adds a kind of holder whose weight only `read` knows. */
export function addWeight(read: () => number): void {
  otherWeights.push(read);
}

function isShortage(error: unknown): boolean {
  const { code } = (error ?? {}) as { code?: unknown };
  return code === 'ERR_OUT_OF_MEMORY' || code === 'EMFILE' || code === 'ENFILE';
}

/** Runs `acquire`. If memory or descriptors have run out, it frees what was dropped and tries again. */
export function retrying<T>(acquire: () => T): T {
  try {
    return acquire();
  } catch (error) {
    if (!isShortage(error)) throw error;
  }
  collectAll();
  return acquire();
}

/** {@link retrying}, for what a new holder will hold. */
export function acquiring<T>(acquire: () => T): T {
  makeRoom();
  return retrying(acquire);
}
