/** Holds on Python objects, and their release by the garbage collector. */

import { reportGrowth } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { addon, type Encoded } from './addon.js';
import { ATTRIBUTE, METHOD, OBJECT } from './generated/python-tag.js';

/** The key under which a proxy gives its {@link Reference}. */
export const REFERENCE: unique symbol = Symbol('reference');

/** The handle of a reference that has none: a disposed one, or a method. */
export const NO_HANDLE = -1;

/** What a proxy stands for: an object that it holds, or a method of one that it borrows. */
export class Reference {
  declare handle: number;
  /** For a method: its object, and its function, or else a name that will always find it. */
  declare method: { object: Reference; function: Reference | string } | null;

  /** Takes over a handle, or else borrows `method`. */
  constructor(handle: number, method: Reference['method'] = null) {
    this.handle = handle;
    this.method = method;
    if (handle === NO_HANDLE) return;
    addon.track(handle, this);
    reportGrowth();
  }

  /** The expression for the object. */
  get expression(): Encoded {
    if (this.handle !== NO_HANDLE) return [OBJECT, this.handle];
    if (this.method !== null) {
      const { object, function: found } = this.method;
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
