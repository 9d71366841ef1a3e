/**
 * Moves dense host arrays to and from open files. Node's own calls would need an external
 * `ArrayBuffer`, and each one over a large allocation starts a full collection.
 */

import { backend } from '../backend/index.js';
import { holding } from './copy.js';
import type { Region } from './region.js';

/** Reads `array` from `position`, or writes it there. */
export function transferFile(
  descriptor: number,
  position: number,
  isWrite: boolean,
  array: Region,
): void {
  array.storage.check();
  backend().files.transfer(descriptor, position, isWrite, array);
}

/** The same on another thread. */
export function transferFileAsync(
  descriptor: number,
  position: number,
  isWrite: boolean,
  array: Region,
): Promise<void> {
  array.storage.check();
  return holding(
    [array.storage],
    () => transferFile(descriptor, position, isWrite, array),
    () => backend().files.transferAsync(descriptor, position, isWrite, array),
  );
}
