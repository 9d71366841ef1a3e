/** Holds on Python objects, and their release by the garbage collector. */

import { reportGrowth } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { addon, type Encoded } from './addon.js';
import { ATTRIBUTE, METHOD, OBJECT } from './generated/python-tag.js';

/** The key under which a proxy gives its {@link Reference}. */
export const REFERENCE: unique symbol = Symbol('reference');

/** The handle of a reference that has none: a disposed one, or a method. */
export const NO_HANDLE = -1;

/**
 * The newest reference, which is left to the collector only when another comes or the job ends. That
 * costs more than a call, and most results that are released at all are released before then.
 */
let untracked: Reference | undefined;
let isScheduled = false;

function trackNewest(next?: Reference): void {
  const last = untracked;
  untracked = next;
  if (last === undefined) return;
  addon.track(last.handle, last);
  reportGrowth();
}

function endOfJob(): void {
  isScheduled = false;
  trackNewest();
}

/** What a proxy stands for: an object that it holds, or a method or function that it borrows. */
export class Reference {
  declare handle: number;
  /** For a method: its object, and its function, or else a name that will always find it. A module's function has no object. */
  declare method: { object: Reference | null; function: Reference | string } | null;

  /** The expression for `handle`, once it has been asked for. */
  declare own: Encoded;

  /** Takes over a handle, or else borrows `method`. */
  constructor(handle: number, method: Reference['method'] = null) {
    this.handle = handle;
    this.method = method;
    this.own = undefined;
    if (handle === NO_HANDLE) return;
    if (!isScheduled) {
      isScheduled = true;
      Promise.resolve().then(endOfJob);
    }
    trackNewest(this);
  }

  /** The expression for the object. */
  get expression(): Encoded {
    if (this.handle !== NO_HANDLE) {
      // The last item keeps V8 from making an array of floats, which its readers would have to convert.
      this.own ??= [OBJECT, this.handle, null];
      return this.own;
    }
    if (this.method !== null) {
      const { object, function: found } = this.method;
      if (object === null) return (found as Reference).expression;
      return typeof found === 'string'
        ? [ATTRIBUTE, object.expression, found]
        : [METHOD, object.expression, found.expression];
    }
    throw new StridedError(
      'ERR_CLOSED',
      'this Python object, or the object of this method, has been released; dispose of it after its last use',
    );
  }

  release(): void {
    const { handle } = this;
    this.handle = NO_HANDLE;
    this.method = null;
    if (untracked === this) untracked = undefined;
    if (handle !== NO_HANDLE) addon.release(handle);
  }
}

/** The reference behind a value, if it is a proxy. */
export function referenceOf(value: unknown): Reference | undefined {
  return typeof value === 'function'
    ? (value as unknown as { [REFERENCE]?: Reference })[REFERENCE]
    : undefined;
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
