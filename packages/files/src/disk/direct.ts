/** Moves an array between its own memory and a file, with no copy between. */

import { regionOf } from '@strided/buffer/internal/api';
import { backend, fileJob } from '@strided/buffer/internal/backend';
import { JobStep } from '@strided/buffer/internal/transfer';
import type { StridedError } from '@strided/layout';
import type { Steps } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';

/**
 * Reads an array that is C or Fortran-contiguous, or writes it. Gives false if a GPU can reach it, if there
 * is no addon, or if the system refuses: the caller then goes through Node's calls, whose error says why.
 */
export function* moveDirectly(
  descriptor: number,
  position: number,
  direction: 'read' | 'write',
  array: StridedMemoryView,
): Steps<boolean> {
  if (array.size === 0) return true;
  if (array.isDeviceAccessible || !backend().isNative) return false;
  const flat = array.layout.isContiguousC
    ? array
    : array.permuted(array.shape.map((_, axis) => -1 - axis));
  try {
    yield new JobStep(fileJob(descriptor, position, direction === 'write', regionOf(flat)));
    return true;
  } catch (error) {
    if ((error as StridedError).code === 'ERR_IO') return false;
    throw error;
  }
}
