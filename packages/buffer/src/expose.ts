/** Shows a storage's bytes to JavaScript, as external `ArrayBuffer`s where they are native. */

import { StridedError, type TypedArray } from '@strided/layout/internal';
import { addon, EXTRAS, scratch } from './addon.js';
import type { Storage } from './storage.js';

/** An external buffer's own reference, and the place of its first byte in the allocation. */
interface Lease {
  id: number;
  offset: number;
  readonly: boolean;
}

/** Bytes that a typed array can be built on. */
export interface Alias {
  buffer: ArrayBufferLike;
  byteOffset: number;
}

/** An external buffer costs about as much as this many elements read through the addon. */
const ACCESSES_WORTH_A_BUFFER = 8;

/** A larger external buffer forces a full collection, which a few reads do not repay. */
const CHEAP_BUFFER_SIZE = 256 * 2 ** 20;
const ACCESSES_WORTH_A_LARGE_BUFFER = 4096;

let leases: WeakMap<ArrayBufferLike, Lease> | undefined;

/** The lease under an array that Strided made. */
export function leaseOf(array: TypedArray): Lease | undefined {
  return leases?.get(array.buffer);
}

function maxBufferSize(): number {
  return process.getBuiltinModule('node:buffer').constants.MAX_LENGTH;
}

function exposeToUser(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
): ArrayBuffer | null {
  if (size > maxBufferSize()) {
    throw new StridedError(
      'ERR_OVERFLOW',
      `${size} bytes do not fit an ArrayBuffer, which holds ${maxBufferSize()} here; take a slice`,
    );
  }
  const start = storage.base + offset;
  const buffer = addon().expose(storage.handle, start, size, true);
  if (buffer !== null) {
    leases ??= new WeakMap();
    leases.set(buffer, { id: scratch[EXTRAS], offset: start, readonly });
  }
  return buffer;
}

/** Ends a lease now, if we can detach its buffer. One that has moved waits for its finalizer. */
function revoke(buffer: ArrayBuffer, lease: number): void {
  if (buffer.byteLength === 0) return;
  try {
    // On a buffer marked untransferable, Node 24 aborts in N-API's detach but throws in this one.
    if (typeof buffer.transfer === 'function') ArrayBuffer.prototype.transfer.call(buffer, 0);
    else if (!addon().detach(buffer)) return;
  } catch {
    return;
  }
  addon().endLease(lease);
}

function aliasOfArray(array: TypedArray, offset: number): Alias {
  return { buffer: array.buffer, byteOffset: array.byteOffset + offset };
}

/**
 * Aliases `size` bytes, at least one, of host-accessible memory. The buffer holds its own
 * reference. Returns `null` where external buffers are forbidden.
 */
export function aliasOf(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
): Alias | null {
  storage.prepareHostAccess();
  if (storage.array !== null) return aliasOfArray(storage.array, offset);
  const cache = storage.cached();
  const last = cache.alias;
  const isReusable =
    last?.offset === offset &&
    last.buffer.byteLength === size &&
    leases?.get(last.buffer)?.readonly === readonly;
  const buffer = isReusable ? last.buffer : exposeToUser(storage, offset, size, readonly);
  if (buffer === null) return null;
  cache.alias = { buffer, offset };
  return { buffer, byteOffset: 0 };
}

/** Like {@link aliasOf}, but an external buffer is detached, and lets go, when `use` ends. */
export function borrowAlias<T>(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
  use: (alias: Alias | null) => T,
): T {
  storage.prepareHostAccess();
  if (storage.array !== null) return use(aliasOfArray(storage.array, offset));
  const buffer = exposeToUser(storage, offset, size, readonly);
  if (buffer === null) return use(null);
  const lease = leases?.get(buffer) as Lease;
  try {
    return use({ buffer, byteOffset: 0 });
  } finally {
    revoke(buffer, lease.id);
  }
}

/** All of a storage's bytes, for single elements; `null` if going through a copy is better. */
export function hostDataOf(storage: Storage): DataView | null {
  storage.check();
  return storage.cache?.data ?? makeHostData(storage);
}

function makeHostData(storage: Storage): DataView | null {
  const { array, size } = storage;
  const cache = storage.cached();
  if (array !== null) {
    cache.data = new DataView(array.buffer, array.byteOffset, size);
    return cache.data;
  }
  cache.slowAccesses = (cache.slowAccesses ?? 0) + 1;
  const worth = size > CHEAP_BUFFER_SIZE ? ACCESSES_WORTH_A_LARGE_BUFFER : ACCESSES_WORTH_A_BUFFER;
  if (cache.slowAccesses !== worth || size > maxBufferSize() || storage.isDeviceAccessible) {
    return null;
  }
  const buffer = addon().expose(storage.handle, storage.base, size, false);
  if (buffer === null) return null;
  const lease = scratch[EXTRAS];
  cache.onClose = () => revoke(buffer, lease);
  // The addon holds an external owner weakly, and a read in progress may hold only this buffer.
  cache.data = new DataView(Object.assign(buffer, { origin: storage.origin }));
  return cache.data;
}
