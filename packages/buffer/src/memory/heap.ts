/** Running out of JavaScript heap aborts the process, so what would not fit is refused first. */

import { freeHeap } from './engine.js';

/** Less than this is built without asking. */
export const LITTLE_HEAP = 2 ** 20;

/** V8 aborts the process when an array grows much past this. */
export const LONGEST_ARRAY = 2 ** 26;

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
