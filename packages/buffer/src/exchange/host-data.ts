/** A `DataView` of a whole storage, through which single elements are read and written. */

import { type AllocationRef, backend } from '../backend/index.js';
import { countWatched, maxBufferSize, type Storage } from '../memory/index.js';

/** An external buffer costs about as much as this many elements read through the addon. */
const ACCESSES_WORTH_A_BUFFER = 8;

/** A larger external buffer forces a full collection, which a few reads do not repay. */
const CHEAP_BUFFER_SIZE = 256 * 2 ** 20;
const ACCESSES_WORTH_A_LARGE_BUFFER = 4096;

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
  const { exchange } = backend();
  const made = exchange.createAlias(storage.reference as AllocationRef, storage.base, size, false);
  if (made === null) return null;
  countWatched(false);
  cache.dataAlias = made;
  // What keeps external memory alive is held weakly, and a read in progress may hold only this.
  cache.data = new DataView(Object.assign(made.buffer, { origin: storage.origin }));
  return cache.data;
}
