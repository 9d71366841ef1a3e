/** Holds on Python objects, and their release by the garbage collector. */

import { StridedError } from '@strided/layout';
import { addon, type Encoded } from './addon.js';
import { ATTRIBUTE, OBJECT } from './generated/python-tag.js';

/** The key under which a proxy gives its {@link Reference}. */
export const REFERENCE: unique symbol = Symbol('reference');

/** The handle of a reference that has none: a disposed one, or a method. */
export const NO_HANDLE = -1;

/** What a proxy stands for: an object that it holds, or a method of one that it borrows. */
export class Reference {
  declare handle: number;
  /** For a method: its object, and its name there. */
  declare method: { owner: Reference; name: string } | null;

  /** Takes over a handle, or else borrows `method`. */
  constructor(handle: number, method: Reference['method'] = null) {
    this.handle = handle;
    this.method = method;
    if (handle !== NO_HANDLE) addon.track(handle, this, residentGrowth());
  }

  /** The expression for the object. */
  get expression(): Encoded {
    if (this.handle !== NO_HANDLE) return [OBJECT, this.handle];
    if (this.method !== null) return [ATTRIBUTE, this.method.owner.expression, this.method.name];
    throw new StridedError(
      'ERR_CLOSED',
      'this Python object, or the object of this method, has been released; dispose of it after its last use',
    );
  }

  release(): void {
    const { handle } = this;
    this.handle = NO_HANDLE;
    this.method = null;
    if (handle !== NO_HANDLE) addon.release(handle);
  }
}

/** The reference behind a value, if it is a proxy. */
export function referenceOf(value: unknown): Reference | undefined {
  return typeof value === 'function'
    ? (value as unknown as { [REFERENCE]?: Reference })[REFERENCE]
    : undefined;
}

/** Asking for the resident size costs several calls' worth of time. */
const SAMPLE_INTERVAL_MS = 2;
let sampledAt = 0;
let residentBytes = Number.POSITIVE_INFINITY;

/**
 * How much the process has grown lately. Most objects do not say what they hold, so the newest is
 * charged for it; V8 then collects when dropped objects may be keeping much memory.
 */
function residentGrowth(): number {
  const now = Date.now();
  if (Math.abs(now - sampledAt) < SAMPLE_INTERVAL_MS) return 0;
  const before = residentBytes;
  sampledAt = now;
  residentBytes = process.memoryUsage.rss();
  return Math.max(residentBytes - before, 0);
}

let collections: FinalizationRegistry<null> | undefined;

/** Sweeps after each collection, for when no new proxy comes along to do it. */
export function sweepAfterCollections(): void {
  collections ??= new FinalizationRegistry(() => {
    sweepAfterCollections();
    addon.sweep();
  });
  collections.register({}, null);
}
