/** Copies and fills. The back end broadcasts the source. */

import { describe, StridedError, trustedLayout } from '@strided/layout/internal';
import { backend, type CopySettings } from '../backend/index.js';
import {
  allocateLike,
  closeOnError,
  prepareToHold,
  retrying,
  type Storage,
  storageOverArray,
} from '../memory/index.js';
import type { Region } from './region.js';

/** Throws unless the region is there and may be written. */
export function checkWritable({ storage, layout, readonly }: Region): void {
  storage.check();
  if (readonly) {
    throw new StridedError(
      'ERR_READONLY',
      `cannot write to a read-only or broadcast array of shape ${describe(layout.shape)}; ` +
        'copy() it first',
    );
  }
}

/** Copies `src` into `dst`. */
export function copyRegion(dst: Region, src: Region, settings?: CopySettings): void {
  checkWritable(dst);
  src.storage.check();
  // A copy that overlaps, or crosses to a GPU, allocates before it writes.
  retrying(() => backend().copy(dst, src, settings));
}

/**
 * Starts work that holds these storages. Memory that can move is safe only while no JavaScript runs,
 * so work on it is done `now`.
 */
export async function holding(
  storages: Storage[],
  now: () => void,
  later: () => Promise<void>,
): Promise<void> {
  if (storages.every((storage) => prepareToHold(storage, 'work'))) await retrying(later);
  else now();
}

/** Copies on another thread. The copy holds its own references from the moment that this returns. */
export async function copyRegionAsync(
  dst: Region,
  src: Region,
  settings: CopySettings = {},
): Promise<void> {
  checkWritable(dst);
  src.storage.check();
  await holding(
    [dst.storage, src.storage],
    () => copyRegion(dst, src, { ...settings, blocking: true }),
    () => backend().copyAsync(dst, src, settings),
  );
}

/** Writes the item at the start of `item` to every element of `dst`. */
export function fillRegion(dst: Region, item: Uint8Array, settings?: CopySettings): void {
  const storage = storageOverArray(item, item.length);
  const layout = trustedLayout([], [], dst.layout.itemsize, 0);
  copyRegion(dst, { storage, layout, dtype: dst.dtype, readonly: true }, settings);
}

/** A C-contiguous, writable copy in the same memory space. The caller closes its storage. */
export function duplicateRegion(source: Region): Region {
  const layout = source.layout.toDense('C');
  const storage = allocateLike(source.storage, layout.volume * layout.itemsize);
  const copy = { storage, layout, dtype: source.dtype, readonly: false };
  closeOnError(storage, () => copyRegion(copy, source));
  return copy;
}
