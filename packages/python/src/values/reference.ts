/** Holds on Python objects, and their release by the garbage collector. */

import { backend } from '@strided/buffer/internal/backend';
import { type Holder, unwatch, watch } from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout';
import { addon, type Encoded } from '../addon/addon.js';
import { ATTRIBUTE, METHOD, OBJECT } from '../generated/python-tag.js';

/** The key under which a proxy gives its {@link Reference}. */
export const REFERENCE: unique symbol = Symbol('reference');

/** The handle of a reference that has none: a disposed one, or a method. */
export const NO_HANDLE = -1;

/** What a proxy stands for: an object that it holds, or a method or function that it borrows. */
export class Reference implements Holder {
  declare handle: number;
  /** For a method: its object, and its function, or else a name that will always find it. A module's function has no object. */
  declare method: { object: Reference | null; function: Reference | string } | null;

  /** The expression for `handle`, once it has been asked for. */
  declare own: Encoded;
  declare waitingAt: number;
  declare weight: number;

  /** Takes over a handle on an object that is known to hold `weight` bytes, or else borrows `method`. */
  constructor(handle: number, weight: number, method: Reference['method'] = null) {
    this.handle = handle;
    this.method = method;
    this.own = undefined;
    this.waitingAt = -1;
    this.weight = weight;
    if (handle !== NO_HANDLE) watch(this);
  }

  /** Whether its proxy is a thenable. */
  get isCoroutine(): boolean {
    return false;
  }

  /** Any object may hold more than it tells. */
  register(): boolean {
    backend().collector.watchOther(this, this.handle, addon.releaseAll);
    return true;
  }

  /** The expression for the object. */
  get expression(): Encoded {
    if (this.handle !== NO_HANDLE) {
      // The last item keeps the handle valid while the expression waits, and is never read.
      this.own ??= [OBJECT, this.handle, this];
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
    unwatch(this);
    if (handle !== NO_HANDLE) addon.release(handle);
  }
}

/** The reference behind a value, if it is a proxy. */
export function referenceOf(value: unknown): Reference | undefined {
  return typeof value === 'function'
    ? (value as unknown as { [REFERENCE]?: Reference })[REFERENCE]
    : undefined;
}
