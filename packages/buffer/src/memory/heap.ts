/**
 * Running out of JavaScript heap aborts the process, so what would not fit is refused first. This
 * is the one model of the heap: callers count what they will build, and it prices the counts. The
 * prices are rough, which is safe because a call may fill only half of what is free.
 */

import { freeHeap } from './engine.js';
import { CONTAINER_BYTES, HANDLE_BYTES, VALUE_BYTES } from './generated/limits.js';

/** Less than this is built without asking. */
export const LITTLE_HEAP = 2 ** 20;

/** V8 aborts the process when an array grows much past this. */
export const LONGEST_ARRAY = 2 ** 26;

/**
 * The bytes of heap for so many values, of which some are containers or handles. A bigint or a
 * string counts as two values, and the caller adds the bytes of a long one.
 */
export function heapCost(values: number, containers = 0, handles = 0): number {
  return values * VALUE_BYTES + containers * CONTAINER_BYTES + handles * HANDLE_BYTES;
}

/** The bytes of heap that one call may fill: half of what is free. */
export function heapRoom(): number {
  return Math.max(freeHeap() / 2, LITTLE_HEAP);
}

/** Whether values of this many bytes may be built. */
export function fitsHeap(bytes: number): boolean {
  return bytes <= LITTLE_HEAP || bytes <= heapRoom();
}

/** An array to fill from the start. One that grows by push() keeps spare room, several times a pixel's. */
export function newArray<T>(length: number): T[] {
  // V8 makes a hash table of one that is created much longer than this.
  return new Array<T>(Math.min(length, 2 ** 24));
}
