/** A copy as one of the steps of a read or a save. */

import type { StreamOptions } from '@strided/buffer';
import { type Steps, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';

/** Below this a copy costs less than a system call, or than waking a thread. */
export const FEW_BYTES = 2 ** 14;

/** Copies and casts. A few bytes of plain host memory are written at once, even in an async call. */
export function* copying(
  to: StridedMemoryView,
  from: StridedMemoryView,
  stream?: StreamOptions['stream'],
): Steps<void> {
  const options = { cast: true, stream };
  const copy = (): unknown => to.copyFrom(from, options);
  if (to.size * to.itemsize < FEW_BYTES && !to.isDeviceAccessible) copy();
  else yield* step(copy, () => to.copyFromAsync(from, options));
}
