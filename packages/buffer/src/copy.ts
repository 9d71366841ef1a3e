/** Hands copies to the addon, which broadcasts the source and checks both sides again. */

import { describe, StridedError, trustedLayout } from '@strided/layout/internal';
import { addon } from './addon.js';
import { type CopySettings, encodeSettings } from './copy-settings.js';
import { canPin, pin } from './pinning.js';
import { type Region, writeOperand } from './region.js';
import { Space } from './space.js';
import { Storage } from './storage.js';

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

function writeOperands(dst: Region, src: Region): void {
  checkWritable(dst);
  src.storage.check();
  writeOperand(0, dst);
  writeOperand(1, src);
}

/** Copies `src` into `dst`. */
export function copyRegion(dst: Region, src: Region, options?: CopySettings): void {
  const native = addon();
  writeOperands(dst, src);
  // The storages go along unread, to keep the owners of external memory from being collected.
  const to = dst.storage;
  const from = src.storage;
  if (options === undefined) native.copy(to.array, from.array, to, from);
  else native.copyWith(to.array, from.array, encodeSettings(options), options.stream, to, from);
}

/** Copies on another thread. The copy holds its own references from the moment that this returns. */
export async function copyRegionAsync(
  dst: Region,
  src: Region,
  options: CopySettings = {},
): Promise<void> {
  const native = addon();
  checkWritable(dst);
  src.storage.check();
  if (!canPin(dst.storage) || !canPin(src.storage)) {
    // Memory that can shrink or move is safe only while no JavaScript runs.
    return copyRegion(dst, src, { ...options, blocking: true });
  }
  writeOperands(dst, src);
  const outcome = native.copyAsync(
    dst.storage.array,
    src.storage.array,
    encodeSettings(options),
    options.stream,
  );
  pin(dst.storage);
  pin(src.storage);
  const error = await outcome;
  if (error !== null) throw error;
}

/** Writes the item at the start of `item` to every element of `dst`. */
export function fillRegion(dst: Region, item: Uint8Array, options?: CopySettings): void {
  const storage = new Storage(0, item, item.length, Space.host);
  const layout = trustedLayout([], [], dst.layout.itemsize, 0);
  copyRegion(dst, { storage, layout, dtype: dst.dtype, readonly: true }, options);
}
