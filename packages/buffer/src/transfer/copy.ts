/** Copies and fills. The back end broadcasts the source. */

import { trustedLayout } from '@strided/layout/internal';
import { backend, CopyJob, type CopySettings } from '../backend/index.js';
import { allocateLike, closeOnError, retrying, storageOverArray } from '../memory/index.js';
import { checkWritable } from './job.js';
import type { Region } from './region.js';

/** Runs a {@link CopyJob} at once, without the list of its sources that `runJob` would make. */
export function copyRegion(dst: Region, src: Region, settings?: CopySettings): void {
  checkWritable(dst);
  src.storage.check();
  // A copy that overlaps, or crosses to a GPU, allocates before it writes.
  retrying(() => backend().run(new CopyJob(dst, src, settings)));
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
